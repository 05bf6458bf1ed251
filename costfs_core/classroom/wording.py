"""Phrases that the lessons' conclusions share."""

from collections.abc import Sequence

from costfs_core._base.messages import listed
from costfs_core.classroom.sample import Standing


def how_many(some: Sequence[object], among: Sequence[object], noun: str) -> str:
    """Such as: none of the 4 columns, 3 of the 4 columns, all 4 columns."""
    if len(some) == len(among):
        return f"both {noun}" if len(among) == 2 else f"all {len(among):,} {noun}"
    return f"{len(some) or 'none'} of the {len(among):,} {noun}"


def order_of(standing: Standing, first: str, second: str) -> str:
    """Such as: puts A-c2-90 (0.189) above A-c1-90 (0.095)."""
    high, low = sorted((first, second), key=standing.place)
    relation = "above" if standing.leads(high, low) else "level with"
    return f"puts {high} ({standing.scores[high]:z.3f}) {relation} {low} ({standing.scores[low]:z.3f})"


def finding(standing: Standing) -> str:
    """Which informative attributes one measure tells from the random ones."""
    found, missed = standing.found(standing.informative), standing.missed(standing.informative)
    lost = f"; it misses {listed(missed, 4)}" if found and missed else ""
    return f"{standing.name} puts {how_many(found, standing.informative, 'informative attributes')} above R_max{lost}."
