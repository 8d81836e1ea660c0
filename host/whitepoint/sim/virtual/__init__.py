"""The virtual board: the unchanged firmware under CPython, on an emulated chip."""
