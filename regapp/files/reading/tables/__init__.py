"""The second stage: from lines to the list of tables, each with its header and rows."""
