"""The Python side of polyptc, on the standard library alone."""
