"""Tables to a `Network`: columns, ids, times and attributes. The way in is `sources.read`."""
