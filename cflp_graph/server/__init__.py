"""The private Neo4j: its jars, its Java, and starting and stopping it."""

from .private import Address, PrivateServer, default_home

__all__ = ["Address", "PrivateServer", "default_home"]
