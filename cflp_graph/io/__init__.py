"""Readers, writers and recipes."""
