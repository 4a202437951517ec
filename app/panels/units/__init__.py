"""The Units panel, part by part."""
