"""Executes a student's code, and records what it did. It never receives the expected values.

isolation.py copies this package to a temporary directory and runs it there, so it must import
nothing from the rest of pureknn.
"""
