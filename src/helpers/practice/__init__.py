"""The book's methods on a user's own data: `inspect` it, `compare` them, and `predict`."""

import lazy_loader

# __init__.pyi lists the names. Each is imported when it is first used.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
