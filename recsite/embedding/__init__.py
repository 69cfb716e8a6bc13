"""The finder on its owner's own site: frames, the owner's appearance, and public pages."""
