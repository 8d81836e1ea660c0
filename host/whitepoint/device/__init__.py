"""The board at the other end of a serial line: finding it, talking to it, and its raw readings."""
