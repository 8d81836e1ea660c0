"""Spectra on one wavelength grid: lights, their tails, and what each chip sees of them."""
