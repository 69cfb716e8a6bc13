"""User studies, from their design to their results."""
