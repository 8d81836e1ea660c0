"""Synthetic lights × scenes × sensor units, and the model that is fitted to them."""
