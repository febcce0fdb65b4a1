"""What a cell can hold: numbers, dates and times in their many formats."""
