"""The first stage: from a file of any format to lines of text."""
