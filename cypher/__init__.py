"""Every query that the toolkit runs, one to a file."""
