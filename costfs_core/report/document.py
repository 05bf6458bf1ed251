"""The report as one HTML file that needs nothing else: no script, no link, and figures as inline SVG."""

import re
from datetime import date
from itertools import count
from os import PathLike

from markupsafe import Markup

from costfs_core.analyses import Results
from costfs_core.report.blocks import Figure
from costfs_core.report.rule_sheets import templates
from costfs_core.report.sections import sections
from costfs_core.saving.export import figure_bytes, save_file

_CLIP_NAME = re.compile(r'(<clipPath id="| clip-path="url\(#)')


def write_report(results: Results, path: str | PathLike[str]) -> None:
    """Write the report to a file. If that fails, an earlier file of that name is left as it was.

    Parameters
    ----------
    results : Results
        From `analyse`.
    path : path
        Where to write it.

    Examples
    --------
    >>> import costfs_core as cf
    >>> from costfs_core.settings import Outcome
    >>> source = cf.read_source(cf.make_problem("C2i")[0].to_csv(index=False).encode())
    >>> results = cf.analyse(source, cf.Settings(outcome=Outcome(column="class")))
    >>> cf.write_report(results, "report.html")
    """
    save_file("report", path, report_html(results).encode(errors="replace"))  # a file's name can hold any bytes


def report_html(results: Results) -> str:
    """Make the report: one HTML page with no scripts or links. It holds no patient rows.

    Parameters
    ----------
    results : Results
        From `analyse`.

    Returns
    -------
    str

    Examples
    --------
    >>> import costfs_core as cf
    >>> from costfs_core.settings import Outcome
    >>> source = cf.read_source(cf.make_problem("C2i")[0].to_csv(index=False).encode())
    >>> results = cf.analyse(source, cf.Settings(outcome=Outcome(column="class")))
    >>> "<svg" in cf.report_html(results)
    True
    """
    numbers = count()

    def svg(figure: Figure) -> Markup:
        prefixed = rf"\g<0>f{next(numbers)}-"
        # Vega escapes all text. Its ids are unique only within one figure, and here several share a document.
        return Markup(_CLIP_NAME.sub(prefixed, figure_bytes(figure.draw(), "svg").decode()))

    return (
        templates()
        .get_template("template.html")
        .render(
            outcome=results.study.dataset.response.column,
            file=results.source.name,
            today=date.today(),
            sections=sections(results),
            svg=svg,
            kind=lambda block: type(block).__name__,
        )
    )
