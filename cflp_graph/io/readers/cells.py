"""CSV in which no text is a formula."""

from ..tables.cells import csv_text

__all__ = ["csv_text"]
