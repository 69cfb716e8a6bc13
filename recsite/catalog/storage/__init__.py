"""Writing, loading and deleting a catalog's rows, files and snapshots."""
