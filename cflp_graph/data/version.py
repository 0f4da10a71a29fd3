"""The package's version, which saved runs and pages record."""

VERSION = "0.3.0.dev0"
