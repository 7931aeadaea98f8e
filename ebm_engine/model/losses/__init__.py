"""One file for each family of losses. Targets and scores have shape (rows, classes)."""
