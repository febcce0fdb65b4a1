"""The regression methods."""
