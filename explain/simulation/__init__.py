"""The shop measured without people: simulated shoppers, and held-out buyers."""
