"""The teaching tools of the Learn menu."""
