"""Emulated chips, and a virtual board that runs the unchanged firmware on them."""
