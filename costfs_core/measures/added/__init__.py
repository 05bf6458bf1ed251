"""What a column adds to those that are known already: a score test in a regression on them."""
