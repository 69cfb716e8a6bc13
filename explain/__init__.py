"""Why this product, and what are the alternatives? Builds on `critiquing`, with no Django."""
