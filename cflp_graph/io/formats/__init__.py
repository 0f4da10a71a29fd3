"""A file for each format. A module here that defines `READER` is registered by being here."""
