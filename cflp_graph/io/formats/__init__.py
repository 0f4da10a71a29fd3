"""The file formats. A `Reader` that a module here defines is registered by being here."""
