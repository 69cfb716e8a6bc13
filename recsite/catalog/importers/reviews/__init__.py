"""From the rows of a review table to records, each joined to its products."""
