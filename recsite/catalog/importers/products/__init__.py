"""From the rows of a product table to listings, and from listings to products."""
