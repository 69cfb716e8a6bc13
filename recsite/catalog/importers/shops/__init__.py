"""Shops' exports and feeds as plain tables: a row for each product on show, at today's price."""
