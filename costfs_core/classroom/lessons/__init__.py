"""The lessons, in teaching order."""

from costfs_core.classroom.lessons import breakdowns, chance, confounding, costs, imbalance, leakage, shapley, xor

LESSONS = {
    each.LESSON.name: each.LESSON for each in (chance, imbalance, costs, xor, breakdowns, shapley, leakage, confounding)
}
