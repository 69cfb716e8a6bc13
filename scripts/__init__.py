"""Tools for developers: sample catalogs, and the opinion engine's weights."""
