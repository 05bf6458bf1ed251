from .build import build_panel as build_panel
from .evidence import Evidence as Evidence
from .fitted import Evaluation as Evaluation
from .fitted import FittedPanel as FittedPanel
from .result import Panel as Panel
