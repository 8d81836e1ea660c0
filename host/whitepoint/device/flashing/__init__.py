"""From a bare board to a running firmware."""
