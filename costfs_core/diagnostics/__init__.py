"""How far a ranking can be trusted, and why a column stands where it does. Each function takes a study."""
