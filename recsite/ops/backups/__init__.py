"""Whole-database copies, taken and put back while the site runs."""
