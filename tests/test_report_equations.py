"""Each of the report's equations against an answer worked out by hand. Paths are x + iy, with y down."""

import numpy as np
import pytest
from pytest import approx
from sklearn.mixture import GaussianMixture

from bioviewer import Measure, ReportSettings
from bioviewer.detection.candidates import Candidates
from bioviewer.detection.report import clustering, elongation, measures, pruning, shapes, stabilising, traces, windows
from bioviewer.detection.report.pruning import Rule
from bioviewer.detection.report.tracking import trimmed_mean
from bioviewer.detection.scores import score

SIZE = 600 + 300j
GRID = (np.arange(5, 600, 10)[:, None] + 1j * np.arange(5, 300, 10)).ravel()


def test_5_arc_length():
    assert pruning.arc_length(np.array([0, 3 + 4j, 3 + 6j])) == 7


def test_6_to_8_and_13_trimming_drops_what_lies_beyond_one_and_a_half_sigma():
    # Mean 22 and σ 39, so 100 is 2σ out.
    means, counts = trimmed_mean(np.array([[1.0, 2, 3, 4, 100, 7]]), np.array([[True] * 5 + [False]]))
    assert (means[0], counts[0]) == (2.5, 4)


def test_9_and_10_locomotion_sums_displacements_before_taking_their_length():
    # With ω = 2 the sums have 1, 2, 3, 3 terms and are divided by 1, 2, 2, 2.
    assert measures.locomotion(np.full(4, 3 + 4j), 2) == approx([5, 5, 7.5, 7.5])
    assert measures.locomotion(np.array([4, -4, 4, -4]), 3)[-1] == 0


def test_fig_6_and_11_a_turned_unit_cosine_has_amplitude_1():
    x = np.arange(64) + 0.5
    path = (x + 1j * np.cos(2 * np.pi * x / 16)) * np.exp(1j * np.pi / 4) + (40 + 9j)
    flat = traces.detrend(path)
    assert flat.imag == approx(np.cos(2 * np.pi * x / 16))
    assert traces.frequency_amplitude(flat.imag) == approx(1)


def test_detrending_holds_for_an_upright_path():
    assert traces.detrend(5 + 1j * np.arange(9)).imag == approx(np.zeros(9))


def test_14_the_weight_is_one_half_at_a_sigma_below_the_mean():
    # The counts 2 and 6 have mean 4 and σ 2.
    assert measures.weight(np.array([2, 6, 0])) == approx([0.5, 1 / (1 + np.exp(-4)), 1 / (1 + np.exp(2))])


def test_12_21_and_24_are_weighted_trimmed_means():
    values, valid = np.array([[1.0, 3, 9, 9], [2, 2, 4, 4]]), np.array([[1, 1, 0, 0], [1, 1, 1, 1]], bool)
    # The counts 2 and 4 have mean 3 and σ 1.
    assert measures.aggregate(values, valid) == approx([2 * 0.5, 3 / (1 + np.exp(-2))])


def test_15_to_18_a_sawtooth_is_two_triangles():
    # It rises by 3 over one step of width 4, and falls over three: areas 6 and 18.
    trace = 4 * np.arange(4) - 1j * np.array([0, 3, 2, 1])
    assert traces.areas(trace) == approx((6, 18))
    assert traces.asymmetry(trace) == approx(12 / (5 + 2 * np.sqrt(17)))
    assert traces.areas(4 * np.arange(4) - 1j * np.array([2, 1, 0, 3])) == approx((6, 18))
    assert traces.asymmetry(np.arange(4) - 1j * np.array([0, 1, 2, 1])) == approx(0)


def test_19_and_20_asymmetry_grows_in_step_with_size():
    trace = 4 * np.arange(4) - 1j * np.array([0, 3, 2, 1])
    assert traces.asymmetry(3 * trace) == approx(3 * traces.asymmetry(trace))


@pytest.mark.parametrize(("direction", "expected"), [(1, 0), (1j, 0.5), (-1, 1)])
def test_22_parallel_square_and_opposed(direction, expected):
    assert traces.dissimilarity(np.arange(5) * complex(direction), np.arange(5) + 0j) == approx(expected)


def test_23_stretches_weigh_as_long_as_they_last():
    # Three steps along with the centroid, then one straight back.
    assert traces.dissimilarity(1j * np.array([0, 1, 2, 3, 2]), 1j * np.arange(5)) == approx(1 / 4)
    assert np.isnan(traces.dissimilarity(np.arange(3) + 0j, np.zeros(3, complex)))


def scores_of(values, horizontal):
    nothing = np.zeros(1)
    return score(
        Candidates(nothing, nothing, nothing, nothing, np.array([values]), np.array([horizontal])), ReportSettings()
    )


def test_25_and_table_3():
    assert scores_of([0, 0, 0, 0, 0], 1).confidences[0, :4] == approx([0.01] * 4)
    assert scores_of([5.1, 2.7, 1.5, 0.105, 0], 1).confidences[0, :4] == approx([0.5] * 4)


def test_26_and_28_asymmetry_counts_only_on_a_level_path():
    level, steep = (scores_of([5.1, 2.7, 1.5, 0.105, 0], w) for w in (0.9, 0.89))
    assert (level.score[0], steep.score[0]) == approx((1 / 16, 1 / 8))
    assert not steep.counted[0, Measure.ASYMMETRY.column]


def test_27_horizontality():
    # Looking back from the end: straight down, then 3 across and 4 down.
    assert measures.horizontality(np.array([-3, 4j]), 2) == approx([1, (0 + 3 / 5) / 2])


def test_29_and_30_directions_average_around_the_circle():
    paths = np.exp(1j * np.radians([[170], [-150]])) * np.arange(3)
    assert windows.overall_directions(np.array([0, 1]), paths, 4) == approx([170, -170, -150, np.nan], nan_ok=True)


def test_a_window_ends_at_a_turn_of_more_than_one_and_a_half_f_degrees():
    directions = np.repeat([175, -175, -159, 0, -159], [15, 15, 3, 2, 60]).astype(float)
    # At 10 fps: 10° across the wrap is no turn, 16° is; the next come too soon; then four seconds pass.
    assert windows.window_starts(directions, np.zeros(95, bool), 10).tolist() == [0, 30, 70]


def test_35_and_36_spread():
    assert pruning.spread(np.array([[0, 2 + 6j]]))[:, 0] == approx([1, 3])


@pytest.mark.parametrize(
    ("path", "rule"),
    [
        (np.arange(16) * 0.6, Rule.SHORT_ARC),
        (np.arange(16) % 2 * 3.0, Rule.SMALL_SPREAD),
        (np.cumsum([0] + [0.9] * 11 + [3] * 4), Rule.MOSTLY_STILL),
        (np.cumsum([0] + [0.9] * 10 + [3] * 5), 0),
        (np.arange(16) * 17.0, Rule.HUGE_SPREAD),
        (np.cumsum([0] + [1] * 7 + [34] + [1] * 7), Rule.SUDDEN_JUMP),
        (np.arange(16) * 3 + 9j * (np.arange(16) == 7), Rule.OUTLYING_POINT),
        (np.arange(16) * 16.0, 0),
    ],
)
def test_37_and_the_other_pruning_rules(path, rule):
    paths = np.array([path], complex)
    assert pruning.first_broken(pruning.static_rules(paths) | pruning.random_rules(paths)) == [rule]


def test_38_proximity():
    distance = clustering.proximity(np.array([[30, 20, 6]]), np.zeros((1, 3)), np.array([600, 200, 24]))
    assert distance[0, 0] == approx(0.5 * (1.5 + 2) + 0.5 * 1.5)


def test_39_to_41_angles_weigh_by_their_steps_shares():
    # 90° × ¼ × ½ and 45° × ¾ × ½.
    assert clustering.shape_distance(np.array([[1j, 3 * np.exp(0.25j * np.pi)]]), np.array([[2, 2]]))[0, 0] == approx(
        28.125
    )


def test_42_a_shift_in_phase_costs_nothing():
    steps = np.array([[1, 1j, -1, 2 - 1j]])
    assert clustering.shape_distance(steps, steps[:, ::-1])[0, 0] > 5
    assert clustering.shape_distance(steps, np.roll(steps, 2))[0, 0] == approx(0, abs=1e-4)


def test_43_affinity():
    assert clustering.affinity(np.array(50), np.array(2)) == approx(1 / np.e)


def test_44_the_first_eigenvectors_part_a_disconnected_graph():
    weights = np.kron(np.eye(2), np.ones((4, 4)))
    first_two = clustering.embedding(weights)[:, :2]
    assert first_two @ first_two.T == approx(weights / 4)
    labels = clustering.spectral_labels(weights)
    assert len(set(labels[:4])) == len(set(labels[4:])) == 1 and labels[0] != labels[4]


def test_45_to_50_silhouette():
    weights = np.array([[1, 0.6, 0.2], [0.6, 1, 0.4], [0.2, 0.4, 1]])
    # a = 0.8 for the pair, b = 0.2 and 0.4, and one alone counts as 0.
    assert clustering.silhouette(weights, np.array([0, 0, 1])) == approx((0.75 + 0.5 + 0) / 3)


def test_a_lone_mover_is_one_cluster():
    assert not clustering.spectral_labels(np.exp(-0.01 * np.subtract.outer(*[np.linspace(0, 3, 30)] * 2) ** 2)).any()


def test_mixtures_agree_with_scikit_learn():
    points = np.random.default_rng(0).normal(0, 5, (80, 2)) + np.repeat([(50, 60), (200, 90)], 40, axis=0)
    padded, valid = np.append(points @ (1, 1j), [999] * 5)[None], (np.arange(85) < 80)[None]
    components, aic = shapes.fit_mixtures(padded, valid, 2)
    theirs = GaussianMixture(2, reg_covar=shapes.LEAST_VARIANCE, random_state=0).fit(points)
    assert aic[0] == approx(theirs.aic(points), rel=1e-4)
    assert np.sort(components[0, :, 1]) == approx(np.sort(theirs.means_[:, 0]))
    mask = shapes.mixture_masks(padded, valid, (160, 280))[0]
    assert mask[15, 12] and mask[22, 50] and not mask[19, 31]


def test_51_and_52_a_pixel_must_last_five_frames():
    # The weights sum to 5.60; three frames hold 2.81 of that, five hold 4.15, and 0.7 of it is 3.92.
    masks = np.zeros((21, 1, 2), np.uint8)
    masks[9:12, 0, 0] = masks[8:13, 0, 1] = 1
    assert np.argwhere(shapes.smoothed(masks)).tolist() == [[10, 0, 1]]


def test_53_either_direction_makes_a_cluster_widespread():
    # 2σ must pass 260 across or 130 down.
    assert [stabilising.is_widespread(np.repeat([0, far], 5), SIZE) for far in (261, 259, 131j, 129j)] == [1, 0, 1, 0]


def test_54_the_shift_is_the_median():
    assert stabilising.camera_step(GRID, np.where(GRID.real < 100, 50, 2 - 1j)) == (0, 2 - 1j)


def test_55_to_58_quadrants_tell_expansion_from_contraction():
    outwards = 0.01 * (GRID - SIZE / 2)
    centres = stabilising.quadrant_centres(GRID, outwards)
    assert centres == approx([450 + 225j, 150 + 225j, 150 + 75j, 450 + 75j])
    states = [stabilising.zoom_state(stabilising.quadrant_centres(GRID, outwards * f)) for f in (1, -1, 1j)]
    assert states == [1, -1, 0]


def test_59_to_63_a_zoom_about_any_focus_is_undone():
    focus = 200 + 100j
    step = stabilising.camera_step(GRID, 0.02 * (GRID - focus))
    assert step == approx((0.02, -0.02 * focus))
    paths = focus + (GRID[:, None] - focus) * 1.02 ** np.arange(4)
    assert stabilising.stabilised(np.zeros(len(GRID), int), paths, np.array([step] * 3))[:, -1] == approx(GRID)


def test_64_and_65_a_still_frame():
    assert stabilising.is_still(GRID, np.full(len(GRID), 0.09 + 0j), SIZE)
    assert not stabilising.is_still(GRID, np.full(len(GRID), 0.11j), SIZE)
    assert not stabilising.is_still(GRID[GRID.imag < 150], np.zeros(len(GRID) // 2, complex), SIZE)


@pytest.mark.parametrize(
    ("start", "offset", "turn", "joined"),
    [
        (15, 0, 0, True),
        (20, 49j, 44, True),
        (21, 0, 0, False),
        (15, 51j, 0, False),
        (15, 0, 45, False),
        (14, 0, 0, False),
    ],
)
def test_66_to_69_elongation_needs_nearness_and_likeness(start, offset, turn, joined):
    # Unit vectors 44° apart are 0.749 apart, and 45° apart 0.765.
    paths = 2.0 * np.array([np.arange(16), start + np.arange(16)]) + np.array([[0], [offset]])
    hogs = np.array([[1, 0], [np.cos(np.radians(turn)), np.sin(np.radians(turn))]])
    assert elongation.chains(np.array([0, start]), paths, hogs, 30, 20) == ([[0, 1]] if joined else [[0], [1]])


def test_joining_adds_no_jump():
    paths = np.array([np.arange(3), 7 + 30j + np.arange(3)])
    assert elongation.join(np.array([0, 4]), paths, seamless=True) == approx(np.arange(7))


def test_70_integral_amplitude():
    assert traces.integral_amplitude(np.array([3.0, -1, -2])) == 2.5
    assert traces.integral_amplitude(np.array([3.0, -1, -1])) == approx(2 * np.exp(-0.5))


def test_71_to_73_differential_amplitude():
    # Flat only at ±2, where the bends of -4 and 4 cancel; alone, a bend of -1 costs exp(-½).
    assert traces.differential_amplitude(np.array([0.0, 2, 0, -2, 0])) == approx(2)
    assert traces.differential_amplitude(np.array([0, 0.5, 0])) == approx(0.5 * np.exp(-0.5))
