"""One spelling for labels that differ only in case or by a closing full stop."""

import re
from collections import Counter
from collections.abc import Sequence

_GENOTYPE = re.compile(r"(?i)(([a-z])\2)?")


def commonest_spellings(labels: Sequence[str], counts: Sequence[int]) -> Sequence[str]:
    """What each trimmed label is shown as, given how often each occurs."""
    keys = [label.casefold().rstrip(".") or label for label in labels]
    # Case is all that tells the genotypes AA, Aa and aa apart.
    if len(set(keys)) == len(set(labels)) or all(map(_GENOTYPE.fullmatch, labels)):
        return labels
    uses = Counter[str]()
    for label, count in zip(labels, counts, strict=True):
        uses[label] += count
    by_use = sorted(zip(keys, labels, strict=True), key=lambda pair: (uses[pair[1]], -len(pair[1]), pair[1]))
    spelling = dict(by_use)
    return [spelling[key] for key in keys]
