"""The pages on which an owner brings in a catalog and looks after it."""
