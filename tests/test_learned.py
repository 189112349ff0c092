import numpy as np
import pytest
from sklearn.mixture import GaussianMixture

from bioviewer import LearnedSettings, SettingsError, analyse, evaluate, find_labelled, train
from bioviewer.baseline.fisher import Encoder
from bioviewer.baseline.model import Model
from bioviewer.baseline.proposals import large_merges, propose


def test_a_merge_is_a_proposal_only_when_both_sides_are_large():
    edges = [[0, 1], [2, 3], [3, 4], [1, 2], [4, 5]]
    assert [sorted(group) for group in large_merges(edges, 6, 2)] == [[0, 1, 2, 3, 4]]


def test_proposals_do_not_join_things_far_apart():
    random = np.random.default_rng(0)
    places = random.normal(0, 5, (200, 3)) + np.repeat([0, 500], 100)[:, None]
    members = propose(places, [random.random((200, 6)) for _ in range(4)], lambda: None)
    assert len(members) and not (members[:, :100].any(axis=1) & members[:, 100:].any(axis=1)).any()


def test_a_fisher_vector_is_the_gradient_of_the_log_likelihood():
    random = np.random.default_rng(0)
    values, priors = random.normal(size=(30, 2)), np.array([0.3, 0.7])
    parameters = np.hstack([random.normal(size=(2, 2)), random.uniform(0.8, 1.5, (2, 2))])

    def likelihood(of):
        mixture = GaussianMixture(2, covariance_type="diag")
        mixture.weights_, mixture.means_, mixture.precisions_cholesky_ = priors, of[:, :2], 1 / of[:, 2:]
        return mixture.score_samples(values).sum()

    nudges = 1e-6 * np.eye(8).reshape(8, 2, 4)
    gradient = np.array([likelihood(parameters + n) - likelihood(parameters - n) for n in nudges]).reshape(2, 4)
    expected = (
        gradient * np.hstack([parameters[:, 2:], parameters[:, 2:] / 2**0.5]) / np.sqrt(priors)[:, None]
    ).ravel()
    expected = np.sign(expected) * np.sqrt(np.abs(expected))
    encoder = Encoder(np.zeros(2), np.eye(2), priors, parameters[:, :2], parameters[:, 2:])
    assert next(encoder.encode(values, np.ones((1, 30), bool))) == pytest.approx(
        expected / np.linalg.norm(expected), abs=1e-4
    )


def test_a_trained_model_finds_the_walker_in_a_video_it_has_not_seen(labelled_folder, tmp_path):
    *seen, unseen = find_labelled([labelled_folder])
    train(seen, ["shape", "hof"]).save(tmp_path / "model.npz")
    assert list(Model.load(tmp_path / "model.npz").encoders) == ["shape", "hof"]
    judgement = evaluate([unseen], LearnedSettings(model=str(tmp_path / "model.npz")))
    assert judgement.ranking.average_precision > 0.7
    assert judgement.by_category["nonbio-locomotion"][1] < 0.2


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


def test_a_model_file_runs_no_code(tmp_path, walk_file):
    np.savez(tmp_path / "model.npz", version=1, kinds=np.array([Trap(tmp_path / "ran")]), weights=[0])
    with pytest.raises(SettingsError, match="not a model"):
        analyse(walk_file, LearnedSettings(model=str(tmp_path / "model.npz")))
    assert not (tmp_path / "ran").exists()


def test_a_version_1_model_loads_and_a_newer_or_broken_one_is_refused(tmp_path):
    arrays = {"version": 1, "kinds": ["shape"], "weights": np.zeros(2 * 2 * 15 + 1), "shape_centre": np.zeros(30)}
    arrays |= {"shape_axes": np.eye(30, 15), "shape_priors": [0.5, 0.5]}
    arrays |= {"shape_means": np.zeros((2, 15)), "shape_deviations": np.ones((2, 15))}
    np.savez(path := tmp_path / "model.npz", **arrays)
    assert Model.load(path).encoders["shape"].size == 60
    for change, words in (({"version": 2}, "newer bioviewer"), ({"weights": np.zeros(7)}, "not a model")):
        np.savez(path, **arrays | change)
        with pytest.raises(SettingsError, match=words):
            Model.load(path)
