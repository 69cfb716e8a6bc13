"""The site: catalogs, the shop and studies."""

__version__ = "2.0.0"
