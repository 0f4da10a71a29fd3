"""Tables to a `Network`: columns, ids, times, attributes and the core. The way in is `sources.read`."""
