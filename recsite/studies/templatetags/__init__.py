"""Template filters for the researcher's pages."""
