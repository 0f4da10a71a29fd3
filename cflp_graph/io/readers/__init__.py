"""Files, frames, graphs and mailboxes, all read into one `Network`. The way in is `sources.read`."""
