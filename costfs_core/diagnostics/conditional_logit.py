"""Logistic regression given each matched set's number of cases, by the exact conditional likelihood."""

from typing import Any

import numpy as np

from costfs_core._base.parallel import spans

BLOCK_CELLS = 4_000_000
_NEVER = -1e30  # the logarithm of 0, without its NaNs


def conditional_logit(
    inputs: np.ndarray, is_case: np.ndarray, sets: np.ndarray, ridge: float
) -> tuple[np.ndarray, np.ndarray]:
    """The coefficients of `inputs` (inputs, rows), and their covariance. `sets` are numbered from 0."""
    from scipy.optimize import minimize  # slow to load

    sizes, cases = np.bincount(sets), np.bincount(sets[is_case], minlength=sets.max() + 1)
    order, blocks = np.argsort(sets, kind="stable"), []
    for size, count in np.unique([sizes, cases], axis=1).T:
        rows = order[((sizes == size) & (cases == count))[sets[order]]].reshape(-1, size)
        pieces = spans(len(rows), BLOCK_CELLS // (size * count * len(inputs))) if count else []
        blocks += [(inputs.T[rows[slice(*span)]], count) for span in pieces]

    def parts(slopes: np.ndarray) -> list[Any]:
        """The negative log-likelihood, its gradient and its curvature."""
        observed = inputs @ is_case
        own = (ridge * slopes / 2 - observed) @ slopes, ridge * slopes - observed, ridge * np.eye(len(inputs))
        return [sum(each) for each in zip(own, *(_cumulants(*block, slopes) for block in blocks), strict=True)]

    start = np.zeros(len(inputs))
    fit = minimize(lambda at: parts(at)[:2], start, method="trust-exact", jac=True, hess=lambda at: parts(at)[2])
    return fit.x, np.linalg.inv(fit.hess)


def _cumulants(inputs: np.ndarray, cases: int, slopes: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
    """Over all ways to choose `cases` rows from each set of `inputs` (sets, rows, inputs): the log of their summed
    odds, and the mean and covariance of the chosen rows' total. Gail's recursion takes in one row at a time."""
    logs, means = np.full((len(inputs), cases + 1), _NEVER), np.zeros((len(inputs), cases + 1, len(slopes)))
    logs[:, 0], steps = 0, []
    for row in inputs.swapaxes(0, 1):
        with_row = logs[:, :-1] + (row @ slopes)[:, None]
        logs[:, 1:] = np.logaddexp(with_row, logs[:, 1:])
        chosen, gap = np.exp(with_row - logs[:, 1:]), row[:, None] + means[:, :-1] - means[:, 1:]
        means[:, 1:] += chosen[..., None] * gap
        steps.append((chosen, gap))
    # The law of total variance, from the last row back. `left` is the chance that so many are still to be chosen.
    covariance, left = np.zeros((len(slopes), len(slopes))), np.zeros_like(logs)
    left[:, -1] = 1
    for chosen, gap in reversed(steps):
        taken = left[:, 1:] * chosen
        covariance += np.tensordot((taken * (1 - chosen))[..., None] * gap, gap, axes=([0, 1], [0, 1]))
        left[:, 1:] -= taken
        left[:, :-1] += taken
    return logs[:, -1].sum(), means[:, -1].sum(axis=0), covariance
