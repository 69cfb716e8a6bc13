"""From imported records to a published snapshot."""
