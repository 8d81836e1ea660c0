"""colour-science, imported without its side effects where matplotlib is absent."""

import sys
import warnings
from types import ModuleType

with warnings.catch_warnings():
    warnings.simplefilter("ignore")
    import colour

# It warns, and registers mocks as matplotlib, with which our own plots would silently come out empty.
for _name, _module in list(sys.modules.items()):
    if _name.partition(".")[0] in ("matplotlib", "mpl_toolkits", "cycler") and not isinstance(
        _module, ModuleType
    ):
        del sys.modules[_name]

__all__ = ["colour"]
