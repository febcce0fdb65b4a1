"""A fit written up for someone else to read: what the report says, and that as HTML."""
