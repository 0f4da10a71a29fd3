"""Frames and curves to plots."""
