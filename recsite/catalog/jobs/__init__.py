"""Work that the console hands to the background worker."""
