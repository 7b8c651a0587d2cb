"""Compiles and runs a program, and explains its failures."""
