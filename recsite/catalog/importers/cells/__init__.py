"""From the text of a cell to a number, price, date or rating."""
