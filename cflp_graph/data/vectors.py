"""Node attributes that are lists of numbers. Long ones are held as arrays, and read only where they are needed."""

import hashlib
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..errors import InputError

SHORTEST_ARRAY = 16
"""A shorter vector costs no more than other attributes do, and is held, read and shown as they are."""


class Summary(NamedTuple):
    """What a dataset's record knows of an attribute's long vectors. It stands in for each one that is not read."""

    dimensions: int
    digest: str


def is_vector(value: Any) -> bool:
    if isinstance(value, list):
        return bool(value) and set(map(type, value)) <= {int, float}
    return isinstance(value, np.ndarray | Summary)


def is_long(value: Any) -> bool:
    return isinstance(value, Summary) or (is_vector(value) and len(value) >= SHORTEST_ARRAY)


def packed(value: Any) -> Any:
    return np.array(value) if is_long(value) else value


def unpacked(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.ndarray) else value


def summaries(attributes: pd.DataFrame) -> dict[str, Summary]:
    """Of the attributes whose every value is a long vector."""
    columns = {str(name): values.dropna() for name, values in attributes.items()}
    return {name: _summary(values) for name, values in columns.items() if len(values) and all(map(is_long, values))}


def _summary(vectors: pd.Series) -> Summary:
    if unread := next((vector for vector in vectors if isinstance(vector, Summary)), None):
        return unread
    digest = hashlib.sha256()
    for vector in vectors.sort_index():
        digest.update(np.ascontiguousarray(vector, float).data)
    return Summary(max(map(len, vectors)), digest.hexdigest()[:16])


def check_vectors(name: str, by_id: pd.Series) -> None:
    """If any of an attribute's values is a vector, all must be, of one length and with finite numbers."""
    values = by_id.dropna()
    lengths = pd.Series([len(value) if is_vector(value) else 0 for value in values], values.index)
    if not lengths.any():
        return
    usual = lengths[lengths > 0].mode()[0]
    for (id, value), length in zip(values.items(), lengths, strict=True):
        if length != usual:
            fault = f"has length {length:,}" if length else "is no list of numbers"
            other = lengths.index[lengths == usual][0]
            raise InputError(f"The {name!r} of node {id!r} {fault}, and that of {other!r} has length {usual:,}.")
        if not np.isfinite(value).all():
            raise InputError(f"The {name!r} of node {id!r} holds NaN or infinity. Mend it, or give the node no vector.")


def plain_values(attributes: pd.DataFrame, name: str, *, shown: bool = False) -> pd.Series:
    """The values of an attribute by which nodes are chosen or grouped, or that is only `shown`."""
    values = attributes[name].dropna()
    if len(values) and all(map(is_long if shown else is_vector, values)):
        use = "is too long to show" if shown else "cannot choose or group nodes"
        raise InputError(f"The attribute {name!r} is a vector, which {use}. --features takes it, and export writes it.")
    return values
