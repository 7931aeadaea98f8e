"""A model of two classes as a scorecard: whole points for each band."""
