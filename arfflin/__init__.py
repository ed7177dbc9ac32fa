"""Weka's linear models, flags and reports in Python.

`__init__.pyi` lists the public names. Each is imported on first use, so that a command starts
quickly.
"""

import lazy_loader

__getattr__, __dir__, _names = lazy_loader.attach_stub(__name__, __file__)
# A star import must hide neither the built-in `filter` nor the importer's own version.
__all__ = [name for name in _names if name not in ("filter", "__version__")]
