"""`Store` and `Dataset`: read a snapshot, call an analysis, return a result."""
