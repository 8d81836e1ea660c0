"""White points handed to cameras, photographs and editors."""
