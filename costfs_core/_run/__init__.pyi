from .serving import CLASSROOM as CLASSROOM
from .serving import Mode as Mode
from .serving import mode_at as mode_at
from .warming import warm_up as warm_up
