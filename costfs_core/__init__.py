"""Cost-sensitive feature evaluation, with a verdict against chance.

>>> import costfs_core as cf
>>> table, costs = cf.make_problem("C2i")
>>> cf.Study(table, "class").rank(["mdl_sampled"], costs).feature[0]
'A-c2-90'
"""

from lazy_loader import attach_stub

__version__ = "0.2.0"  # here, since the app also runs from a clone that was never installed

# Loaded on first use, so that `costfs --help` does not wait for numba or scikit-learn.
__getattr__, __dir__, __all__ = attach_stub(__name__, __file__)
