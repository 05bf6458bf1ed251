"""The Classroom page's four views. Each `show` may put its own menu in the bar at the top."""
