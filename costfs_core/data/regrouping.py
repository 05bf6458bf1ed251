"""Merge and drop an outcome's classes so that its order and its case class still fit."""

from collections.abc import Sequence
from dataclasses import replace

from costfs_core._base.labels import label_text
from costfs_core.data.dataset import Dataset
from costfs_core.data.outcome import joined_classes
from costfs_core.data.outcome_hints import well_classes
from costfs_core.settings import Outcome


def merged(outcome: Outcome, found: Sequence[str], classes: Sequence[str], name: str = "") -> Outcome:
    """`classes` become one, called `name`. `found` holds the labels as the table has them."""
    name = label_text(name) or " + ".join(classes)
    pairs = zip(found, joined_classes(found, replace(outcome, dropped=())), strict=True)
    joins = [(label, name if target in classes else str(target)) for label, target in pairs]
    renamed = replace(
        outcome,
        merges=tuple((label, target) for label, target in joins if label != target),
        order=tuple(dict.fromkeys(name if label in classes else label for label in outcome.order)),
        case=name if outcome.case in classes else outcome.case,
    )
    return _fitted(renamed, found)


def unmerged(outcome: Outcome, found: Sequence[str]) -> Outcome:
    labels = dict(zip(found, joined_classes(found, replace(outcome, dropped=())), strict=True))
    order = tuple(label for target in outcome.order for label in found if labels[label] == target)
    dropped = tuple(label for label in found if {label, labels[label]} & set(outcome.dropped))
    return _fitted(replace(outcome, merges=(), order=order, dropped=dropped), found)


def with_dropped(outcome: Outcome, found: Sequence[str], dropped: Sequence[str]) -> Outcome:
    return _fitted(replace(outcome, dropped=tuple(dropped)), found)


def classes_of(outcome: Outcome, found: Sequence[str]) -> list[str]:
    """The classes that are left, however many or few, in default order."""
    return [label for label in dict.fromkeys(joined_classes(found, outcome)) if label is not None]


def _fitted(outcome: Outcome, found: Sequence[str]) -> Outcome:
    classes = classes_of(outcome, found)
    order = tuple(label for label in outcome.order if label in classes)
    return replace(outcome, order=order, case=outcome.case if outcome.case in classes else None)


def mildest_first(dataset: Dataset) -> list[int]:
    """The classes' positions. Words in the order of the alphabet run from the healthy class to the case instead."""
    classes, well = dataset.classes, well_classes(dataset.classes, dataset.response.column)
    well = well or [index for index, label in enumerate(classes) if label.casefold() == "none"]
    is_alphabetical = list(classes) == sorted(classes, key=str.casefold) and not any(map(str.isdigit, "".join(classes)))
    if len(classes) == 2 or (well and is_alphabetical and not dataset.made_with[0].order):
        return sorted(range(len(classes)), key=lambda index: (index == dataset.case, index not in well))
    return list(range(len(classes)))
