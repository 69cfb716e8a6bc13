"""What is for sale: importing, storing and publishing catalogs."""
