"""Argument parsing and printing; no colour arithmetic."""
