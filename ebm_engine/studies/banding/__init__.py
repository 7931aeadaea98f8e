"""Choosing bands from the rows."""
