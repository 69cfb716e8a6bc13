"""How the default opinion engine's models are learned, and from what."""
