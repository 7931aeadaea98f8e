"""Figures, the report and `show`. Nothing here knows Dash."""
