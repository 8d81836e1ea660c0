"""Tables of readings, recordings and estimates."""
