from .build import build_panel as build_panel
from .evidence import Evidence as Evidence
from .result import Panel as Panel
from .rule import Rule as Rule
