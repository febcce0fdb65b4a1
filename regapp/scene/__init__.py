"""What the plots show, worked out with no Qt so that it can be done off the GUI thread."""
