"""Users' files in, typed tables out: cells as text, then the layout, then each column's type."""
