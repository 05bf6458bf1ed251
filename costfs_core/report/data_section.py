"""The data in summary: counts, and every decision made on the way from the file. Never a row."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from costfs_core._base.digits import percent
from costfs_core._base.messages import counted, listed, reported
from costfs_core.analyses import Results
from costfs_core.charts.follow_up import follow_up_chart
from costfs_core.report.blocks import Block, Figure, Heading, Points, Table
from costfs_core.settings import Settings

_NAMED = 50  # columns in a sentence; the settings file has them all


def data_section(results: Results) -> Iterator[Block]:
    source, dataset = results.source, results.study.dataset
    rows, columns = source.table.shape
    nominal, blank = int(dataset.nominal.sum()), pd.isna(dataset.values).mean()
    yield (
        f"“{source.name}” has {counted(rows, 'row')} and {counted(columns, 'column')}. "
        f"The ranking covers {counted(len(dataset.features), 'column')} ({len(dataset.features) - nominal:,} numeric, "
        f"{nominal:,} categorical), in which {percent(blank) if blank else 'none'} of the cells are blank."
    )
    shares = {"Outcome": dataset.classes, "Rows": map("{:,}".format, dataset.class_counts)}
    shares["Share"] = map(percent, dataset.shares)
    if results.settings.costs.prevalence:
        shares["In your practice"] = map(percent, results.study.cost_model(results.settings.costs).prevalence)
    if not dataset.response.is_numeric:
        yield Table(pd.DataFrame({heading: list(cells) for heading, cells in shares.items()}))
    if dataset.response.follow_up:
        yield Figure("follow-up", "Follow-up", partial(follow_up_chart, dataset))
    yield Heading("Reading decisions and exclusions")
    said = dict.fromkeys([*source.notices, *results.study.notices_about(results.ranking.measure.unique())])
    yield Points([f"How it was read: {source.summary}.", *_choices(results.settings), *reported(said)])


def _choices(settings: Settings) -> Iterator[str]:
    """The user's own decisions, which raise no notice."""
    columns, outcome = settings.columns, settings.outcome
    if outcome.split_at is not None:
        yield f"The outcome was split at {outcome.split_at:g}."
    for target in dict.fromkeys(target for _, target in outcome.merges):
        labels = [label for label, joined in outcome.merges if joined == target]
        yield f"Counted as “{target}”: {listed(labels, _NAMED)}."
    for names, decision in (
        (columns.known, "Taken as known"),
        (columns.exclude, "Left out by choice"),
        (columns.include, "Ranked by choice"),
        (columns.keep_codes, "Not searched for codes that mean “not known”, by choice"),
        (columns.nominal, "Read as categories by choice"),
        (columns.numeric, "Read as numbers by choice"),
        (columns.was_measured, "Also ranked by whether it was measured"),
    ):
        if names:
            yield f"{decision}: {listed(names, _NAMED)}."
    if columns.keep_copies:
        yield "Copied rows were declared to count as often as they occur."
    if columns.patient is False:
        yield "Every row was declared a different patient."
