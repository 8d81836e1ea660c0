"""Builds the files in ../assets. The demo itself only relights them, and never imports this package."""
