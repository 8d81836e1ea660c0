"""Readings become lights: arrays in, arrays out."""
