"""The first half of an import: the next listings and reviews, and what they would change."""
