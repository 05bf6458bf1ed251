"""The measures: a registry, and one family for each kind of cost-free statistic."""
