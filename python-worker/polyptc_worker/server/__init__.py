"""Starts workers and confines them. CPython only."""
