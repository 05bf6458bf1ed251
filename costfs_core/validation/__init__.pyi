from . import wording as wording
from .check import check_panel as check_panel
from .held_out import validate as validate
from .panels import usual_model as usual_model
from .result import Check as Check
