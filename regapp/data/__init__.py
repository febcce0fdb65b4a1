"""Immutable datasets and edits."""
