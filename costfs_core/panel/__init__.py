"""Which tests to order, at what price, and the rule that turns their results into a decision."""

from lazy_loader import attach_stub

# Loaded on first use: parts of this package are slow to import.
__getattr__, __dir__, __all__ = attach_stub(__name__, __file__)
