"""Relief and its variants."""
