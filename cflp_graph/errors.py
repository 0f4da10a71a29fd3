"""The errors that the toolkit raises on purpose, and the checks of options that are counts or probabilities."""

from numbers import Integral

from .messages import in_python


class CflpError(Exception):
    """The base of them all. The message is written for the user.

    Attributes
    ----------
    message : str
        The text as the command line shows it. `str(error)` names the options as Python's keywords.
    """

    def __init__(self, message: str) -> None:
        super().__init__(message)
        self.message = message

    def __str__(self) -> str:
        return in_python(self.message)


class InputError(CflpError, ValueError):
    """A file, an option or a query cannot be used as given."""


class NoContactsError(InputError):
    """A source is sound but holds nothing to load, which is no fault in an append."""


class UnknownDatasetError(CflpError, LookupError):
    """No dataset has this name."""


class LimitError(CflpError):
    """The job is past a stated limit of size."""


class ServerError(CflpError):
    """Neo4j could not be fetched, started or reached."""


class UnavailableError(ServerError):
    """The server is stopped, unreachable or busy. Unlike with any other error, trying again may help."""


def checked_count(count: int, option: str) -> int:
    if not isinstance(count, Integral) or isinstance(count, bool):
        raise InputError(f"{option} is a whole number, not {count!r}.")
    if count < 1:
        raise InputError(f"{option} must be at least 1, not {count}.")
    return int(count)


def check_probabilities(**probabilities: float | None) -> None:
    for name, probability in probabilities.items():
        if probability is not None and not 0 <= probability <= 1:
            raise InputError(f"--{name} is a probability, from 0 to 1, not {probability}.")
