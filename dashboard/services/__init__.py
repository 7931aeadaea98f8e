"""What pages, routes and jobs ask of stored things."""
