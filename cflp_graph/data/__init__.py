"""Plain data: networks, links, times, orderings and snapshots."""
