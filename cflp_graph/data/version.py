"""The package's version, which saved runs and pages record."""

VERSION = "0.1.0"
