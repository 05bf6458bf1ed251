"""Columns as a model's inputs. Whatever is learnt here is learnt from the training rows alone."""

from dataclasses import dataclass

import numpy as np
from sklearn.preprocessing import TargetEncoder

from costfs_core._base.kernel import read_only
from costfs_core.validation.folds import Folds, Split
from costfs_core.validation.forest import EDGES, binned

MOST_INDICATORS = 20  # a category with more values is replaced by the class shares among each value's rows
_CROSS_FITS = 5


@dataclass(frozen=True, eq=False)
class Inputs:
    """A row per input and a column per table row. One feature may give several inputs."""

    train: np.ndarray
    test: np.ndarray
    feature: np.ndarray  # each input's position in the dataset

    def of(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The training and test matrices for these features, as scikit-learn takes them."""
        kept = np.isin(self.feature, features)
        return self.train[kept].T, self.test[kept].T

    def in_bins(self, y: np.ndarray) -> "Inputs":
        """For trees. Each class of the training rows sets as many edges, so a rare one's range is finely cut too."""
        parts = []
        for label, size in enumerate(counts := np.bincount(y)):
            ranks = np.linspace(0, size - 1, (EDGES + label) // len(counts)).round().astype(int)
            parts.append(np.sort(self.train[:, y == label])[:, ranks])
        edges = read_only(np.concatenate(parts, axis=1))
        return Inputs(binned(read_only(self.train), edges), binned(read_only(self.test), edges), self.feature)


def encode(folds: Folds, split: Split, features: np.ndarray) -> Inputs:
    """Centred inputs with a blank at 0, the training mean. Being blank thus says nothing, as in the ranking."""
    dataset = folds.dataset
    rows, trained = np.concatenate([split.train, split.test]), len(split.train)
    levels = np.array([len(dataset.levels.get(dataset.features[index], ())) for index in features])
    numeric, many = features[levels <= 2], features[levels > MOST_INDICATORS]
    few = (levels > 2) & (levels <= MOST_INDICATORS)

    blocks, sources = [_standardised(dataset.values[np.ix_(numeric, rows)], trained)], [numeric]
    if few.any():
        sources.append(np.repeat(features[few], levels[few]))
        level = np.concatenate([np.arange(count) for count in levels[few]])
        codes = dataset.values[np.ix_(sources[-1], rows)]
        # Doubled, as standardising would an even flag. A rare value is not blown up to the same spread.
        blocks.append(2 * _centred(np.where(np.isnan(codes), np.nan, codes == level[:, None]), trained))
    if len(many):
        shares = _class_shares(folds, split, many)
        blocks.append(_standardised(shares, trained))
        sources.append(np.repeat(many, len(shares) // len(many)))
    inputs = np.concatenate(blocks)
    return Inputs(inputs[:, :trained], inputs[:, trained:], np.concatenate(sources))


def _centred(values: np.ndarray, trained: int) -> np.ndarray:
    known = ~np.isnan(values)
    total = values[:, :trained].sum(axis=1, where=known[:, :trained], keepdims=True)
    mean = total / np.maximum(known[:, :trained].sum(axis=1, keepdims=True), 1)
    return np.where(known, values - mean, 0.0)


def _standardised(values: np.ndarray, trained: int) -> np.ndarray:
    """Test values stop at the training range, so that one mistyped value cannot make a model certain."""
    low = np.fmin.reduce(values[:, :trained], axis=1, keepdims=True)
    high = np.fmax.reduce(values[:, :trained], axis=1, keepdims=True)
    # Halved and brought into [0, 1] first, so that no unit is too large or too small to square.
    span = high / 2 - low / 2
    centred = _centred((values.clip(low, high) / 2 - low / 2) / np.where(span > 0, span, np.nan), trained)
    spread = centred[:, :trained].std(axis=1, keepdims=True)
    return centred / np.where(spread > 0, spread, 1.0)


def _class_shares(folds: Folds, split: Split, features: np.ndarray) -> np.ndarray:
    """Target encoding. A training row's shares come from other patients, or the model would trust them too much."""
    dataset = folds.dataset
    train, test = (dataset.values[np.ix_(features, rows)].T for rows in (split.train, split.test))
    part = np.unique(folds.patients[split.train], return_inverse=True)[1] % _CROSS_FITS
    parts = [(np.flatnonzero(part != each), np.flatnonzero(part == each)) for each in np.unique(part)]
    encoder = TargetEncoder(smooth=10.0, cv=parts)
    shares = np.concatenate([encoder.fit_transform(train, dataset.y[split.train]), encoder.transform(test)])
    blank = np.isnan(np.concatenate([train, test])).repeat(shares.shape[1] // len(features), axis=1)
    return np.where(blank, np.nan, shares).T
