"""Gives a program that is run again the same clock, random numbers and timers."""
