"""The measure that adds to a column's own score what it gains with its best partner."""
