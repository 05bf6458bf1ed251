"""An analysis to take away: its results gathered, laid out in sections, and written as one HTML file."""

from costfs_core.report.document import report_html
from costfs_core.report.methods import methods_text
from costfs_core.report.sections import figures

__all__ = ["figures", "methods_text", "report_html"]
