"""An analysis to take away: its results gathered, laid out in sections, and written as one HTML file."""
