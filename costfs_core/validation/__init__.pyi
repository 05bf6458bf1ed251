from .check import check_panel as check_panel
from .held_out import validate as validate
from .result import Check as Check
