"""The site: catalogs, the shop and studies."""

__version__ = "1.0.0"
