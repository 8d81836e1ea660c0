"""What `whitepoint score` measures: any model, beside the least-squares matrix."""
