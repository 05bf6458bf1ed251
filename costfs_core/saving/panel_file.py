"""A panel as a JSON file: its rule, and how to read a table for it. It holds no patient rows."""

from dataclasses import dataclass, fields
from os import PathLike
from typing import Any

import msgspec
import numpy as np

from costfs_core._base.messages import InputError
from costfs_core.panel.fitted import FittedPanel
from costfs_core.panel.rule import QUANTILES, Rule
from costfs_core.saving.json_file import JsonFormat
from costfs_core.validation.additive import Curves
from costfs_core.validation.card import Card
from costfs_core.validation.encoding import with_categories
from costfs_core.validation.forest import Forest
from costfs_core.validation.linear import Linear

# Raise the version when a file could be misread by the CostFS before.
_PANEL = JsonFormat("panel", version=1, megabytes=50, origin="from the Panel page or by `costfs panel --save`")
_MODELS = {frozenset(field.name for field in fields(kind)): kind for kind in (Card, Curves, Forest, Linear)}


@dataclass(frozen=True, kw_only=True)
class _PanelFile:
    format: str = _PANEL.name
    version: int = _PANEL.version
    panel: FittedPanel


def panel_json(panel: FittedPanel) -> bytes:
    """A panel's file, which `read_panel` and ``costfs apply`` open.

    Parameters
    ----------
    panel : Panel
        From `build_panel`.

    Returns
    -------
    bytes
        Versioned JSON with the rule, its costs, and each column's categories or quantiles. It holds no patient rows.

    Examples
    --------
    >>> import costfs_core as cf
    >>> table, costs = cf.make_problem("C2i")
    >>> panel = cf.build_panel(cf.Study(table, "class"), costs, n_features=2, folds=3)
    >>> cf.read_panel(cf.panel_json(panel)).apply(table).equals(panel.apply(table))
    True
    """
    fitted = FittedPanel(**{field.name: getattr(panel, field.name) for field in fields(FittedPanel)})
    return msgspec.json.encode(_PanelFile(panel=fitted), enc_hook=lambda numbers: numbers.tolist()) + b"\n"


def read_panel(file: str | PathLike[str] | bytes) -> FittedPanel:
    """Open a saved panel.

    Parameters
    ----------
    file : path or bytes
        As `panel_json` made it.

    Returns
    -------
    FittedPanel
        With the panel's `apply`, `evaluate`, `suggested`, `verdict` and `cost_per_100`.

    Examples
    --------
    >>> import costfs_core as cf
    >>> table, costs = cf.make_problem("C2i")
    >>> saved = cf.panel_json(cf.build_panel(cf.Study(table, "class"), costs, n_features=2, folds=3))
    >>> cf.read_panel(saved).verdict
    'helps'
    """
    content = _PANEL.content(file)
    try:
        panel = msgspec.convert(content, _PanelFile, dec_hook=_decoded).panel
        _check(panel.rule)
    except (ValueError, IndexError, TypeError) as error:
        raise _PANEL.damaged(error) from None
    return panel


def _decoded(kind: type, given: Any) -> Any:
    if kind is np.ndarray:
        if (array := np.array(given)).dtype.kind not in "if":
            raise ValueError("Expected numbers")
        return array
    if not (model := _MODELS.get(frozenset(given))):
        raise ValueError("Expected a model")
    return msgspec.convert(given, model, dec_hook=_decoded)


def _check(rule: Rule) -> None:
    """Parts that do not fit together must fail now, and not in the middle of deciding."""
    classes = len(rule.classes)
    if (
        (rule.matrix.shape, rule.prevalence.shape) != ((classes, classes), (classes,))
        or not 0 <= rule.case < classes
        or len(rule.stages) != (2 if rule.band else 1)
        or any(len(column.quantiles) not in (0, len(QUANTILES)) for column in rule.columns)
    ):
        raise InputError("its classes, stages and columns do not fit together")
    values = np.array([[np.nan, 0, len(column.levels or "0") - 1] for column in rule.columns]).reshape(-1, 3)
    for stage in rule.stages:
        if isinstance(forest := stage.model, Forest):
            _check_links(forest, len(with_categories(np.zeros((len(stage.columns), 1)), forest.categories)), classes)
    with np.errstate(all="ignore"):
        if not np.isfinite(rule.predict(values).probabilities).all():
            raise InputError("its model gives no risks")


def _check_links(forest: Forest, inputs: int, classes: int) -> None:
    """Compiled code follows a forest's links unchecked."""
    nodes, (asked, left) = len(forest.links), forest.links.T
    parents = np.flatnonzero(left)
    if not (
        (forest.cuts.shape, forest.counts.shape, forest.shares.shape) == ((nodes, 2), (nodes, classes), (classes,))
        and 0 < forest.trees <= nodes
        and np.array_equal(np.sort([*left[parents], *left[parents] + 1]), np.arange(forest.trees, nodes))
        and np.isin(asked[parents], np.arange(inputs)).all()
        and (forest.counts.astype(np.int32).sum(axis=1) > 0).all()
    ):
        raise InputError("its trees do not hang together")
