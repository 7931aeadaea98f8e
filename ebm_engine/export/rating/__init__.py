"""A model with a log link as a rating table: a base rate, and relativities that multiply it."""
