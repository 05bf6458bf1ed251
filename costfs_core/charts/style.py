"""One look for every chart, on a light or a dark page.

No chart asks for the theme: the colours stand out on both, and ink takes the colour of the surrounding text. Data
goes in long form under fixed field names, because Vega reads a dot or bracket in a field's name as a path.
"""

from typing import TypeVar

import altair as alt
import pandas as pd

from costfs_core.charts.text import drawable, with_each_text

Chart = TypeVar("Chart", bound=alt.TopLevelMixin)

INK = "currentColor"  # text and reference lines; black in an exported figure
SIGNAL = "#2f7fcb"  # what stands above noise, or the series in focus
NOISE = "#8b929c"  # what does not, or context
ACCENT = "#d9661f"  # R_max, the present costs, the case class
PARTNER = "#1a9e77"  # what a column gains with another
SERIES = (SIGNAL, ACCENT, PARTNER, "#b565c9", "#c29a00", "#d6496f", "#22a3b8", "#8f7359", "#7570d8", NOISE)
DASH = (5, 3)
FONT_SIZE = 13
LABEL_WIDTH = 190  # pixels, after which a column's name is cut short
ROW_HEIGHT = 22  # pixels for each horizontal bar

_ALTAIRS_MOST_ROWS = 5_000  # in a DataFrame; it takes plain values of any length
_TEXT = {"labelColor": INK, "titleColor": INK, "labelFontSize": FONT_SIZE, "titleFontSize": FONT_SIZE}
_LINES = {"gridColor": NOISE, "gridOpacity": 0.2, "domainColor": NOISE, "tickColor": NOISE}
_CONFIG = {
    "view": {"stroke": None, "continuousWidth": 480, "continuousHeight": 280},
    "axis": {**_TEXT, **_LINES, "titleFontWeight": "normal", "labelLimit": LABEL_WIDTH},
    "axisBand": {"labelFlush": False},
    "legend": {**_TEXT, "titleFontWeight": "normal", "orient": "bottom", "labelLimit": 2 * LABEL_WIDTH},
    "header": _TEXT,
    "title": {"color": INK, "subtitleColor": INK, "anchor": "start", "fontSize": FONT_SIZE + 2},
    "text": {"color": INK, "fontSize": FONT_SIZE},
    "range": {"category": list(SERIES)},
}


def styled(chart: Chart) -> Chart:
    """The finished, outermost chart in the shared style, with users' text made safe to draw."""
    chart = with_each_text(chart, drawable)
    if isinstance(chart.data, pd.DataFrame) and len(chart.data) > _ALTAIRS_MOST_ROWS:
        chart.data = alt.to_values(chart.data)
    chart.config = _CONFIG
    return chart
