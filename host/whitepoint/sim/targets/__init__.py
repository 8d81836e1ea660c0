"""Real MicroPython, on this computer or on a board, joined to an emulated chip."""
