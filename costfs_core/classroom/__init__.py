"""Teaching on data whose truth is known: the lessons, and paper 1's experiments run again."""

from costfs_core.classroom.explorer import describe, explore
from costfs_core.classroom.lesson import LARGEST_SEED, Answer, Choice, Control
from costfs_core.classroom.lessons import LESSONS
from costfs_core.classroom.panels import colour_key
from costfs_core.classroom.paper_runs import SEEDS
from costfs_core.classroom.paper_sections import SECTIONS, SOURCE
from costfs_core.classroom.sample import study_of
