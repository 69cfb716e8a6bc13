"""From a study's records to its results."""
