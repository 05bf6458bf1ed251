"""The measures that split on one column."""
