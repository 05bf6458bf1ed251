"""One user's state, and the server around the pages."""
