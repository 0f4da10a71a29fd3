"""The compiled loops that the scores share."""
