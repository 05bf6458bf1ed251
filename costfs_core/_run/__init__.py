"""The command line, and starting and warming the server."""

from lazy_loader import attach_stub

# Loaded on first use: parts of this package are slow to import.
__getattr__, __dir__, __all__ = attach_stub(__name__, __file__)
