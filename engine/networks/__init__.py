"""The networks, their settings and their files."""
