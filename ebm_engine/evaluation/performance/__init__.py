"""Where a model is right and wrong."""
