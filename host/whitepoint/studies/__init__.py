"""The published method (Koskinen, Acar and Kämäräinen, 2021) and its experiments."""
