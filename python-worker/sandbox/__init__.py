"""The trusted parent, which starts every worker and confines it. CPython only."""
