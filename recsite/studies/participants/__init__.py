"""A participant's way through a study, from recruiting to the debrief."""
