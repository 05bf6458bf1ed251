"""Teaching on data whose truth is known: the lessons, and paper 1's experiments run again."""
