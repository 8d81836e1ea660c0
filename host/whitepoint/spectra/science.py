"""colour-science, imported without its notes about optional packages that we do not use."""

import warnings

with warnings.catch_warnings():
    warnings.simplefilter("ignore")
    import colour

__all__ = ["colour"]
