"""Makes the sample catalogs: `python -m scripts.samples`. Everything in them is made up."""
