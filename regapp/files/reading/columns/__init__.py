"""The last stage: from a table's rows to columns, with their notes, doubts and defaults."""
