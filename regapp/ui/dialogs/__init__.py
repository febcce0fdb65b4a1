"""Dialogs. Each opens without blocking, and calls back with its answer."""
