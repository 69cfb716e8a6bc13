"""Which products fit this shopper? NumPy and SciPy, with no Django."""
