"""Which products match, what each is worth to a shopper, and their order."""
