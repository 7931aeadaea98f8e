"""Work that runs outside the web server. A Dash background callback starts each job."""
