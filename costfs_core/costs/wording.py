"""A cost matrix and a prevalence, read back in words."""

import numpy as np

from costfs_core._base.digits import figure, percent


def two_class_costs(ratio: float) -> str:
    if figure(ratio) == "1":
        trade = "A missed case and a false alarm cost the same"
    elif ratio > 1:
        trade = f"Missing one case costs as much as {figure(ratio)} false alarms"
    else:
        trade = f"One false alarm costs as much as {figure(1 / ratio)} missed cases"
    return f"{trade}: you would act at a risk above {percent(1 / (1 + ratio))}."


def many_class_costs(matrix: np.ndarray, classes: tuple[str, ...]) -> str:
    mistakes = matrix[~np.eye(len(classes), dtype=bool)]
    worst, mildest = mistakes.max(), mistakes[mistakes > 0].min()
    if worst == mistakes.min():
        return "Every mistake costs the same."
    true, decided = np.unravel_index(matrix.argmax(), matrix.shape)
    mistake = f"Deciding “{classes[decided]}” when it is really “{classes[true]}”"
    if worst == mildest:
        return f"{mistake} costs {figure(worst)}, as does every mistake that costs anything."
    rank = "the worst mistake" if (mistakes == worst).sum() == 1 else "among the worst mistakes"
    return f"{mistake} is {rank}: it costs {figure(worst / mildest)} times as much as the mildest."


def practice(prevalence: np.ndarray, classes: tuple[str, ...], case: int) -> str:
    """Of two classes, the case's share says all."""
    others = [f", {percent(prevalence[index])} “{label}”" for index, label in enumerate(classes) if index != case]
    rest = "".join(others) if len(others) > 1 else ""
    return f"In your practice, {percent(prevalence[case])} are taken to be “{classes[case]}”{rest}."
