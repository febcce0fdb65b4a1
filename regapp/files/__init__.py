"""Tables in; curves, formulas and projects out."""
