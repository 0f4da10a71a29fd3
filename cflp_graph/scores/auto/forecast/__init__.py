"""`auto` for the core links that will come."""
