"""Serving HTTP: the processes, the front that waits on the network, and who gets past it."""
