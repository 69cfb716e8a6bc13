"""What a catalog's owner can learn from the log of its shoppers."""
