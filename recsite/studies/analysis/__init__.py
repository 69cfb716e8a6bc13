"""From participants' data to its results."""
