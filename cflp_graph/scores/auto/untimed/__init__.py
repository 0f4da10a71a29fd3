"""`auto` for core links that are missing at random."""
