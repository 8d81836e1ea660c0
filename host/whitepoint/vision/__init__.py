"""Personal colour perception: measure how one person sees, and correct pictures for them."""

import lazy_loader

# The names are listed in __init__.pyi. Fitting needs scipy, and using a profile should not wait for it.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
