"""The errors that the toolkit raises on purpose."""


class CflpError(Exception):
    """The base of them all. The message is written for the user."""


class InputError(CflpError, ValueError):
    """A file, an option or a query cannot be used as given."""


class UnknownDatasetError(CflpError, LookupError):
    """No dataset has this name."""


class LimitError(CflpError):
    """The job is past a stated limit of size."""


class ServerError(CflpError):
    """Neo4j could not be fetched, started or reached."""
