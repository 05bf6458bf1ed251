"""The measures: a registry, and one family for each kind of cost-free statistic."""

from costfs_core.measures.registry import FEATURED, MEASURES, Measure
