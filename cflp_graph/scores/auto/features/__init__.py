"""A file for each family of features. None reads an id, and only `attributes` reads node attributes."""
