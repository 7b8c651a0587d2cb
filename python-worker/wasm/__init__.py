"""Runs the worker inside Pyodide, which has no threads, sockets or processes."""
