"""From the fields that pages send to the actions that they mean, and from preferences back."""
