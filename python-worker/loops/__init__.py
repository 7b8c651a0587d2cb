"""Event loops: where they wait, the one for top-level `await`, and running one inside it."""
