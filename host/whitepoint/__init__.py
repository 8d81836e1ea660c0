"""White balance from one multispectral pixel. Start with `connect`, or `Estimator.load` without a board."""

import lazy_loader

# The names are listed in __init__.pyi, and imported on first use so that a command pays only for its own.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
