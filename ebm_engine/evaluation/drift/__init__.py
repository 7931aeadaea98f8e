"""How new rows differ from the training rows."""
