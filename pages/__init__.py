"""One file for each page, written top to bottom as the user sees it."""
