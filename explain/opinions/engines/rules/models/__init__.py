"""The learned models that say which side a mention takes."""
