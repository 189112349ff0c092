"""The array code, on paths and points whose answer is known."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.ndimage import gaussian_filter1d
from sklearn.metrics import adjusted_rand_score

from bioviewer.behaviour import tree
from bioviewer.behaviour.animals import find_animals
from bioviewer.behaviour.codebook import to_words
from bioviewer.behaviour.gait import find_period
from bioviewer.behaviour.pairs import SPAN, choose_pairs, comparable, describe_pairs
from bioviewer.detection.candidates import Candidates
from bioviewer.evaluation.behaviours import agreement, commonest_label
from bioviewer.labels.model import Event

seeds = st.integers(0, 10_000)


def random_paths(seed, count=5):
    return np.cumsum(np.random.default_rng(seed).normal(0, 3, (2, count, SPAN, 2)) @ (1, 1j), axis=2)


def test_equation_1_by_hand():
    anchor, swing = np.array([[0, 1, 2]]), np.array([[2j, 4 + 2j, 5 + 3j]])
    assert describe_pairs(anchor, swing)[0] == pytest.approx([np.pi / 2, 0.75, 0, 0, 0.25])


@given(seeds, st.floats(0.5, 20))
def test_descriptor_is_blind_to_translation_scale_and_pan(seed, scale):
    paths, pan = random_paths(seed), random_paths(seed + 1)[0, 0]
    descriptors = describe_pairs(*paths)
    assert descriptors.shape == (5, 19)
    for changed in (paths + 100 - 40j, scale * paths, paths + pan):
        assert describe_pairs(*changed) == pytest.approx(descriptors)


@given(seeds)
def test_a_pair_and_its_mirror_image_compare_as_equal(seed):
    paths = random_paths(seed)
    assert comparable(describe_pairs(*-paths.conj())) == pytest.approx(comparable(describe_pairs(*paths)))


def test_jitter_is_not_blown_up_to_a_swing():
    assert np.abs(describe_pairs(*(1e-3 * random_paths(0)))[:, 1:]).max() < 0.02


def test_anchors_lie_on_the_body_and_swings_on_the_limbs():
    moves = np.random.default_rng(0).normal(0, 0.02, (60, SPAN - 1)) + (3 + 0j)
    assert not len(choose_pairs(moves)[0])
    moves[45:] += 2 * np.sin(np.arange(SPAN - 1))
    anchors, swings = choose_pairs(moves)
    assert len(anchors) > 10
    assert anchors.max() < 45 <= swings.min()


@given(seeds, st.floats(5, 40))
def test_period_is_found_through_noise(seed, period):
    random, phases = np.random.default_rng(seed), 2 * np.pi * np.arange(150)[:, None] / period
    series = np.sin(phases + random.uniform(0, 7, 4)) + random.normal(0, 0.3, (150, 4))
    assert find_period(series) == pytest.approx(period, rel=0.02)


@given(seeds, st.sampled_from([1, 2, 15, 30, 60, 300]))
def test_noise_and_drift_have_no_period(seed, count):
    noise = np.random.default_rng(seed).normal(size=(count, 8))
    assert find_period(gaussian_filter1d(noise, 1, axis=0)) is None
    assert find_period(noise + np.arange(count)[:, None]) is None


def test_codebook_is_shared_and_repeatable():
    random = np.random.default_rng(0)
    groups = [random.normal(centre, 0.1, (300, 4)) for centre in (0, 5, 0)] + [np.empty((0, 4))]
    near, far, near_again, none = words = to_words(groups)
    assert set(near) & set(near_again) and not set(near) & set(far) and not len(none)
    assert all(map(np.array_equal, words, to_words(groups)))


@given(seeds, st.integers(1, 8))
def test_with_equal_weights_the_tree_is_wards(seed, clusters):
    points = np.random.default_rng(seed).normal(size=(25, 3))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tree, "LONELY", np.inf)
        ours = tree.grow_tree(points, np.ones(25)).cut(clusters)
    assert adjusted_rand_score(ours, fcluster(linkage(points, "ward"), clusters, "maxclust")) == 1


def test_a_stray_point_does_not_take_a_cluster():
    truth = np.repeat([0, 1, 2], 10)
    points = np.vstack([np.random.default_rng(0).normal(truth[:, None], 0.05, (30, 2)), [(7, -7)]])
    grown = tree.grow_tree(points, np.ones(31))
    assert adjusted_rand_score(truth, grown.cut(3)[:30]) == 1
    assert grown.clusters_within(0.4) == 3


@pytest.mark.parametrize("count", [0, 1, 2, 9])
def test_every_cut_exists_even_among_equal_points(count):
    grown = tree.grow_tree(np.ones((count, 2)), np.ones(count))
    assert [len(set(grown.cut(k))) for k in (1, 2, 50)] == [min(k, count) for k in (1, 2, 50)]
    assert grown.clusters_within(0.3) == min(count, 1)


def animals_of(*objects):
    """Each object is a path of 90 frames, a box's side, and Λ."""
    boxes = np.vstack([np.column_stack([path.real, path.imag, np.full((90, 2), side)]) for path, side, _ in objects])
    measures = np.repeat([[locomotion] * 5 for *_, locomotion in objects], 90, axis=0)
    frames, tracks = np.tile(np.arange(90), len(objects)), np.repeat(1 + np.arange(len(objects)), 90)
    candidates = Candidates(frames, tracks, boxes, measures, measures, measures[:, 0])
    return [animal.tracks for animal in find_animals(candidates, np.zeros((90, 2), complex), (640, 360), 30)]


def test_arms_in_step_are_one_animal_and_neighbours_are_not():
    time = np.arange(90) / 30
    swing, other_swing, ahead = 20 * np.sin(6 * time), 20 * np.sin(9.5 * time), 100 + 100j + 40 * time
    left = (200 + 100j + (1 + 1j) * swing, 30, 0)
    assert animals_of(left, (310 + 100j + (-1 + 1j) * swing, 30, 0)) == [[1, 2]]
    assert animals_of(left, (310 + 100j + (-1 + 1j) * other_swing, 30, 0)) == [[1], [2]]
    assert animals_of(left, (560 + 100j + (-1 + 1j) * swing, 30, 0)) == [[1], [2]]
    assert animals_of((ahead, 60, 0.9), (ahead + 65j, 60, 0.9)) == [[1], [2]]
    assert animals_of((ahead, 60, 0.9), (ahead + 55j, 15, 0.9)) == [[1, 2]]


def test_an_interval_takes_its_commonest_label():
    times, boxes = np.arange(10) / 10, np.tile([0, 0, 10, 10], (10, 1))
    walk, run = Event(behaviour="walk", start=0, stop=0.3), Event(behaviour="run", start=0.3, stop=5)
    others = [Event(behaviour="call", start=0.5), Event(behaviour="dig", start=0, stop=1, box=(50, 50, 9, 9))]
    assert commonest_label(times, boxes, [walk, run, *others]) == ("run", 0.7)
    assert commonest_label(times, boxes, [walk, *others]) is None
    assert commonest_label(times, boxes, []) is None


def test_agreement_by_hand():
    found = agreement([1, 1, 1, 2, 2], [("a", 1), ("a", 1), ("b", 0.5), ("b", 0.9), None])
    assert (found.intervals, found.purity, found.ari, found.uniformity) == pytest.approx((4, 0.75, 0, 0.85))
    assert agreement([1], [None]) is None
