"""What a validation report rests on: the rows, what they show, and the analyst's answers."""
