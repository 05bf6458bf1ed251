"""An analysis to take away: its results gathered, laid out in sections, and written as one HTML file."""

from costfs_core.report.document import report_html
from costfs_core.report.methods import methods_text
from costfs_core.report.rule_sheets import card_html, card_sheet, flow_sheet
from costfs_core.report.sections import figures
