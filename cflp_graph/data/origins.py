"""The user's own nodes in Neo4j, and how a dataset remembers which of them each of its nodes is."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

ORIGIN = "cflp_origin"
"""The attribute that holds a node's `Origin`. As an attribute, it follows the node through aliases and exports."""


class Origin(NamedTuple):
    """Finds a node again. Its element id would not: Neo4j reuses those, and a restore changes them."""

    label: str
    property: str
    value: str | int | float

    def dumps(self) -> str:
        return json.dumps(self, ensure_ascii=False)

    @staticmethod
    def loads(text: str) -> "Origin":
        return Origin(*json.loads(text))

    def __str__(self) -> str:
        return f"{self.label} with {self.property} = {self.value!r}"


@dataclass(frozen=True, eq=False)
class OwnNode:
    """A node that a query returned. There is one object for each, however many rows name it."""

    labels: frozenset[str]
    properties: Mapping[str, Any]


@dataclass(frozen=True)
class OwnRelationship:
    type: str
    properties: Mapping[str, Any]
    ends: tuple[OwnNode, OwnNode] | None = None
    """Its start and its end."""
