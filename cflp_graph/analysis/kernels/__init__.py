"""The compiled loops of the sweep."""
