"""What a request meets before Dash: the guards, sign-in, and the plain HTTP routes."""
