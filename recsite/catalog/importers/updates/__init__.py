"""A catalog's listings from one upload to the next, and the products that follow from them."""
