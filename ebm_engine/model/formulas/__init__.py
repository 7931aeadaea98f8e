"""Formulas: from the text that a user types to steps that any format can compute."""
