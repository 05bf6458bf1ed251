"""The event by a horizon, for patients who were not all followed that long."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from costfs_core._base.digits import significant
from costfs_core.data import outcome_hints


class KaplanMeier(NamedTuple):
    """At each distinct time. Where an event and a loss to follow-up tie, the event comes first."""

    times: np.ndarray
    at_risk: np.ndarray
    event_free: np.ndarray  # S(t)
    followed: np.ndarray  # G(t), the reverse estimate: the chance of being followed beyond t

    @staticmethod
    def of(time: np.ndarray, event: np.ndarray) -> "KaplanMeier":
        times, step, leaving = np.unique(time, return_inverse=True, return_counts=True)
        at_risk, events = leaving[::-1].cumsum()[::-1], np.bincount(step, event)
        lost = (leaving - events) / np.maximum(at_risk - events, 1)
        return KaplanMeier(times, at_risk, np.cumprod(1 - events / at_risk), np.cumprod(1 - lost))

    def event_free_at(self, time: np.ndarray | float) -> np.ndarray:
        return np.append(1, self.event_free)[np.searchsorted(self.times, time, side="right")]

    def at_risk_at(self, time: np.ndarray) -> np.ndarray:
        return np.append(self.at_risk, 0)[np.searchsorted(self.times, time)]

    def followed_until(self, time: np.ndarray | float) -> np.ndarray:
        return np.append(1, self.followed)[np.searchsorted(self.times, time)]


@dataclass(frozen=True, eq=False, kw_only=True)
class FollowUp:
    """Each array has an entry for each row."""

    column: str
    horizon: float
    curve: KaplanMeier  # of the whole table
    time: np.ndarray
    event: np.ndarray  # at that time, whether before the horizon or after
    risk: np.ndarray  # of the event by the horizon: 0 or 1, or for a patient lost before it 1 − S(horizon) / S(time)
    weights: np.ndarray  # 0 for such a patient, and otherwise the inverse of the chance of being followed so far

    @staticmethod
    def of(column: str, time: np.ndarray, event: np.ndarray, horizon: float, curve: KaplanMeier) -> "FollowUp":
        lost = ~event & (time < horizon)
        risk = (event & (time <= horizon)).astype(float)
        risk[lost] = 1 - curve.event_free_at(horizon) / curve.event_free_at(time[lost])
        weights = np.where(lost, 0, 1 / curve.followed_until(np.minimum(time, horizon)))
        return FollowUp(column=column, horizon=horizon, curve=curve, time=time, event=event, risk=risk, weights=weights)

    @property
    def lost(self) -> np.ndarray:
        return self.weights == 0

    @property
    def within(self) -> str:
        return horizon_text(self.column, self.horizon)

    def take(self, rows: np.ndarray) -> "FollowUp":
        return replace(
            self, time=self.time[rows], event=self.event[rows], risk=self.risk[rows], weights=self.weights[rows]
        )


def horizon_text(column: str, horizon: float) -> str:
    written, unit = significant(horizon, 6), outcome_hints.time_unit(column)
    return f"within {written} {unit}{'' if written == '1' else 's'}" if unit else f"by {column} {written}"


def rounded_in_total(values: np.ndarray) -> np.ndarray:
    """Each rounded up or down so that like values keep their sum: systematic sampling along the sorted values."""
    order = np.argsort(values, kind="stable")
    whole = np.floor(values).astype(np.int64)
    whole[order] += np.diff(np.floor(0.5 + (values - whole)[order].cumsum()), prepend=0).astype(np.int64)
    return whole
