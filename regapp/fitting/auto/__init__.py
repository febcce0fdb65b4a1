"""How Auto chooses a degree, size, τ or span that the data support."""
