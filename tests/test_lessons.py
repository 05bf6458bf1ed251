"""Each conclusion is read back and held against its own charts, also where the sample disappoints."""

import re
from itertools import product

import numpy as np
import pandas as pd
import pytest

import costfs_core as cf
from costfs_core.classroom.lessons import LESSONS
from costfs_core.classroom.sample import standings, study_of, with_coin_flips
from costfs_core.settings import Parameters

NUMBER = r"[-+]?\d+\.\d+"


def answered(name, seed, **choices):
    lesson = LESSONS[name]
    answer = lesson.answer(seed, {control.name: control.default for control in lesson.controls} | choices)
    return " ".join(answer.conclusion), [panel.data for panel in answer.panels]


def counts_in(text):
    """The number in each “none of the 4”, “3 of the 4”, “all 4” and “both”."""
    phrases = re.findall(r"(none|\d+) of the \d+|all (\d+)|(both)", text)
    return [int({"none": 0, "both": 2}.get(word, word)) for word in map("".join, phrases)]


def beating(bars, which):
    return int((bars.score[which] > bars.r_max[which] + 1e-9).sum())


def test_a_drawn_study_scores_as_a_users_table_would():
    table, costs = cf.make_problem("C3xi", 300, seed=2)
    table, measures = with_coin_flips(table, 5, seed=2), ["mdl_sampled", "relieff_balanced", "gain_ratio_cost"]
    study = study_of(table, Parameters())
    pd.testing.assert_frame_equal(study.scores(measures, costs), cf.Study(table, "class").scores(measures, costs))
    paper = cf.Study(cf.make_problem("C3i")[0], "class").rank(["relieff"], baseline="paper")
    [standing] = standings(study_of(cf.make_problem("C3i")[0], Parameters()), ["relieff"])
    assert standing.found(standing.informative) == paper.feature[paper.above_noise].tolist()


def test_no_two_controls_share_a_name_in_the_address():
    names = [control.name for lesson in LESSONS.values() for control in lesson.controls]
    assert len({*names, "view", "lesson", "seed", "name", "n", "part"}) == len(names) + 6


@pytest.mark.parametrize("name", LESSONS)
def test_every_corner_of_the_controls_gives_a_sound_answer(name):
    controls = LESSONS[name].controls
    for seed, corner in enumerate(product(*((each.options[0], each.options[-1]) for each in controls))):
        text, panels = answered(
            name, seed, **{each.name: choice for each, choice in zip(controls, corner, strict=True)}
        )
        assert not re.search(r"\b(nan|inf|None)\b|-0\.0+\b", text)
        [*_, bars] = [data for data in panels if "score" in data]
        assert np.isfinite(bars.score).all()
        assert bars.informative.tolist() == [not each.startswith(("R-", "N-")) for each in bars.name]


def test_chance_counts_what_its_charts_show():
    enough = set()
    for seed in range(25):
        text, (five, shuffled) = answered("Chance", seed, noise=5, rows=50)
        expected = [
            beating(bars, which) for bars in (five, shuffled) for which in (bars.informative, ~bars.informative)
        ]
        assert counts_in(text) == expected
        assert ("Five were enough" in text) == (expected[1] == 0)
        assert ("Noise passed even" in text) == (expected[3] > 0)
        enough.add(expected[1] == 0)
    assert enough == {True, False}


def test_what_chance_says_to_try_works_whatever_the_seed():
    for seed in range(10):
        start, wide, large = (
            answered("Chance", seed, **more)[1] for more in ({}, {"noise": 500}, {"noise": 500, "rows": 1000})
        )
        assert wide[0].r_max.max() == pytest.approx(start[0].r_max.max())
        assert wide[1].r_max.max() > start[1].r_max.max()
        assert beating(wide[1], wide[1].informative) < beating(large[1], large[1].informative) == 4


def test_imbalance_splits_the_noise_score_between_the_classes():
    for seed, rare in enumerate((2, 10, 50)):
        text, (_, relieff, balanced) = answered("Imbalance", seed, rare=rare)
        noise = re.search(r"(R-\d+) is pure noise", text)[1]
        whole, from_c1, from_c2, even = map(float, re.findall(NUMBER, text)[-4:])
        assert whole == pytest.approx(relieff.score[~relieff.informative].max(), abs=1e-3)
        assert whole == pytest.approx((1 - rare / 100) * from_c1 + rare / 100 * from_c2, abs=2e-3)
        assert even == pytest.approx((from_c1 + from_c2) / 2, abs=2e-3)
        assert even == pytest.approx(balanced.set_index("name").score[noise], abs=1e-3)


def test_costs_turn_the_ranking_over_where_the_lesson_says():
    def turned(seed, cost):
        text, (_, _, bars) = answered("Costs", seed, cost=int(cost))
        scores = bars.set_index("name").score
        assert ("MDLs puts A-c2-90" in text) == (scores["A-c2-90"] > scores["A-c1-90"])
        return "MDLs puts A-c2-90" in text

    kinds = set()
    for seed in range(15):
        text, _ = answered("Costs", seed)
        assert "10% of the rows and, at a cost of 20, 69% of the expected cost" in text
        if between := re.search(r"between a cost of (\d+) and (\d+)", text):
            assert [turned(seed, cost) for cost in between.groups()] == [False, True]
        elif "even at equal costs" in text:
            assert turned(seed, 1)
        else:
            assert not turned(seed, 100)
        kinds.add(bool(between))
    assert kinds == {True, False}


def test_xor_admits_a_lucky_gain_and_a_failing_relieff():
    said = set()
    for seed, (size, clutter) in enumerate([(1000, 0)] * 3 + [(100, 0), (100, 200)] * 5):
        text, charts = answered("XOR", seed, size=size, clutter=clutter)
        alone, together, paired = (beating(bars, bars.informative & bars.name.str.endswith("90")) for bars in charts)
        assert counts_in(text) == [alone, together, paired]
        assert ("is luck" in text, "fell short" in text) == (alone > 0, together < 4)
        assert ("needs more rows" in text) == (paired < 4)
        assert together == 4 or size < 1000
        said |= set(re.findall("is luck|fell short", text))
    assert len(said) == 2


def test_xor_can_be_tried_as_it_says_on_any_seed():
    def found(seed, **choices):
        _, (_, *charts) = answered("XOR", seed, **choices)
        return [beating(bars, bars.informative & bars.name.str.endswith("90")) == 4 for bars in charts]

    rows = next(control.default for control in LESSONS["XOR"].controls if control.name == "size")
    for seed in range(100, 106):
        assert found(seed, size=rows, clutter=0) == [True, True]
        assert found(seed, size=rows, clutter=400) == [False, True]
        assert found(seed, size=4000, clutter=400) == [True, True]


@pytest.mark.parametrize(
    ("suspect", "problem", "verdict"),
    [
        ("DKM", "C2i", "holds up"),
        ("DKM", "C3u", "breaks"),
        ("GRatioC", "C2i", "breaks"),
        ("GRatioC", "C3i", "holds up"),
    ],
)
def test_breakdowns(suspect, problem, verdict):
    text, (doubted, sound) = answered("Breakdowns", 0, suspect=suspect, problem=problem)
    assert text.startswith(f"{suspect} {verdict}")
    assert ("below zero" in text) == (doubted.score[doubted.informative] < 0).any()
    assert counts_in(text) == [
        beating(bars, bars.informative & bars.name.str.endswith("90")) for bars in (doubted, sound)
    ]


@pytest.mark.parametrize("largest", [1, 3, 5])
def test_the_arrows_average_to_the_shapley_value(largest):
    text, (steps, bars) = answered("Shapley", 3, follow="X1", largest=largest)
    sizes = steps.name.str.count(r"\+") + (steps.name != "no one")
    values = bars.set_index("name").score
    assert (steps.after - steps.before).groupby(sizes).mean().mean() == pytest.approx(values["X1-c2-90"])
    assert values["A-c1-90"] == pytest.approx(values["Copy-c1-90"])
    total, whole = re.findall(NUMBER, text)[-2:]
    assert (total == whole) == ("the two are equal" in text) == (largest == 5)


def test_choosing_first_flatters_noise_and_choosing_inside_does_not():
    reported = []
    for seed in range(8):
        text, (aucs, bars) = answered("Leakage", seed)
        reported.append(aucs.auc.tolist())
        assert list(map(float, re.findall(NUMBER, text)[:2])) == reported[-1]
        assert not bars.informative.any()
    leaky, honest = np.mean(reported, axis=0)
    assert leaky > 0.75
    assert honest == pytest.approx(0.5, abs=0.08)
