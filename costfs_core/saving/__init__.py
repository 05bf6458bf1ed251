"""What a user takes away and brings back: tables and figures as files, and the settings file."""

from costfs_core.saving.export import (
    MEDIA_TYPES,
    FigureFormat,
    chart_spec,
    csv_bytes,
    figure_bytes,
    file_name,
    xlsx_bytes,
)
from costfs_core.saving.panel_file import panel_json, read_panel
from costfs_core.saving.settings_file import MOST_MEGABYTES, SettingsFile, read_settings, settings_json
from costfs_core.saving.settings_fit import Fit, fit_settings
