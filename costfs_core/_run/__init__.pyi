from .serving import CLASSROOM as CLASSROOM
from .serving import Mode as Mode
from .serving import mode_at as mode_at
from .warming import compiling_elsewhere as compiling_elsewhere
from .warming import warmed as warmed
