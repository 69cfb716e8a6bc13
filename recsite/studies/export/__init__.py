"""The data of a study, or of ordinary visits, as a zip of tables."""
