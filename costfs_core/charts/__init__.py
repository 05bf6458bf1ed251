"""Altair charts of the engine's results, for the app, the report and notebooks."""

from costfs_core.charts.adjusted import adjusted_chart
from costfs_core.charts.diagnostics import agreement_chart, stability_chart
from costfs_core.charts.explanation import distribution_chart, partner_chart, shuffles_chart
from costfs_core.charts.follow_up import follow_up_chart
from costfs_core.charts.panel import PICKED_PANEL, evidence_charts, frontier_chart
from costfs_core.charts.ranking import PICKED, TOP, bar_spec, bar_table, ranking_chart
from costfs_core.charts.validation import measures_chart
from costfs_core.charts.whatif import present_mark, scenario_chart, sweep_chart
