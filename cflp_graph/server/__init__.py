"""The private Neo4j: its jars, its Java, and starting and stopping it."""

from .address import DATABASE
from .private import PrivateServer

__all__ = ["DATABASE", "PrivateServer"]
