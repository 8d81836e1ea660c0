"""Train the picture model on real photographs, with a modelled sensor beside each."""
