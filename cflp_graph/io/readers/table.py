"""The table that the readers take."""

from ..tables.table import Column, Table

__all__ = ["Column", "Table"]
