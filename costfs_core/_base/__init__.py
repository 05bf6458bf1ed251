"""What every layer uses: messages, digits, labels, seeding, threads and the kernel decorator."""

from costfs_core._base.digits import figure
from costfs_core._base.kept import Kept
from costfs_core._base.labels import label_text, position_of
from costfs_core._base.messages import InputError, Notice, Progress, counted, listed, without_options
