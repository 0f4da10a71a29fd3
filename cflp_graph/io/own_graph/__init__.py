"""The rows of a query on the user's own graph, as tables to load."""
