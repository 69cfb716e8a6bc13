"""Keeping the disk free of what was erased or is no longer needed, and saying what takes it."""
