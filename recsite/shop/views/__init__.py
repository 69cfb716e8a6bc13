"""Guard, act, respond."""
