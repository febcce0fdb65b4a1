"""Arithmetic that users type: parsed, evaluated and printed by us, and never run as code."""
