"""The window's side of equations: typing one, picking one, and adjusting its parameters."""
