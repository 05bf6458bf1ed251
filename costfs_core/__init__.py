"""Rank a table's columns by what they are worth at your costs, and turn the best of them into a rule.

Input that cannot be used raises `InputError`. Whatever was decided for you comes back as notices: strings that also
have a `caution` flag, and a `text` that quotes no cells. Charts are Altair charts. The release is in `__version__`.

Examples
--------
>>> import costfs_core as cf
>>> table, costs = cf.make_problem("C2i")
>>> cf.Study(table, "class").rank(costs=costs).feature[0]
'A-c2-90'
"""

from lazy_loader import attach_stub

__version__ = "0.3.0"  # here, since the app also runs from a clone that was never installed

# Loaded on first use, so that `costfs --help` does not wait for numba or scikit-learn.
__getattr__, __dir__, __all__ = attach_stub(__name__, __file__)
