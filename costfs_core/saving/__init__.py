"""What a user takes away and brings back: tables and figures as files, and the settings file."""
