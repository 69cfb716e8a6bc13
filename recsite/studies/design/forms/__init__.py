"""The forms in which a design is edited."""
