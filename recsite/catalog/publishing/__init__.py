"""The second half of an import: opinions, the reviewer model, and a snapshot to publish."""
