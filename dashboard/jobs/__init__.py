"""Work that runs outside the web server, in Dash background callbacks."""
