"""Findings: what is wrong with the data, or worth knowing about the model."""
