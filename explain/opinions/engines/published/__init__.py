"""The opinion engine of the 2013 paper."""
