"""A window's state and its background work, with no widgets."""
