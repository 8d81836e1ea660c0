"""Bakes the files in ../assets. The demo only relights them, so this package is not in the wheel."""
