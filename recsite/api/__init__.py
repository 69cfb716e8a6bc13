"""The JSON API: a thin layer over the shop's log and presenters, and the catalog's jobs."""
