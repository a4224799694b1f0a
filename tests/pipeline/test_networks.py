"""The parts of the detector's and the networks' training that can be checked without data."""

from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gpface.alignment import Similarity
from gpface.detectors import builtin
from gpface.network import Network
from tests.pipeline.int8 import assert_is_safe_int8

torch = pytest.importorskip("torch")
from gpface_training.networks import ages, detector, export, hair, locator, muon, quantise  # noqa: E402


@given(st.floats(30, 98), st.floats(30, 98), st.floats(13, 60), st.floats(-3.1, 3.1))
def test_the_detector_reads_back_what_it_is_taught(x, y, size, roll):
    face = Similarity(complex(x, y), size * np.exp(1j * roll))

    def taught(batch, names):
        maps = []
        for stride, sizes in zip(builtin.STRIDES, detector._SIZES, strict=True):
            wanted, _ = detector._targets([detector.Scene(None, [face])], stride, *sizes)
            wanted[..., 0] = 20 * wanted[..., 0] * (batch.shape[2] == 128) - 10
            maps.append(wanted.transpose(0, 3, 1, 2))
        return maps[-len(names) :]

    (reader := builtin.Builtin())._network = taught
    ((found, _),) = reader.propose(np.zeros((128, 128, 3), np.uint8))
    assert (found.centre, found.axis) == pytest.approx((face.centre, face.axis), abs=1e-3)


@given(st.integers(0, 1000))
def test_a_mirrored_and_turned_scene_keeps_its_faces_in_place(seed):
    pixels = np.zeros((128, 128))
    pixels[20, 40], pixels[10, 40] = 1, 2  # the centre, and a point above it
    turned, (face,) = detector._reoriented(
        detector.Scene(pixels, [Similarity(40.5 + 20.5j, 20)]), Random(seed)
    )
    places = face.to_picture(np.array([0, -0.5j]))
    assert [turned[int(at.imag), int(at.real)] for at in places] == [1, 2]


def test_muon_steps_along_the_polar_factor_of_the_gradient():
    gradient = torch.randn(16, 72, generator=torch.Generator().manual_seed(0))
    left, _, right = np.linalg.svd(gradient.numpy(), full_matrices=False)
    in_their_basis = left.T @ muon._orthogonalised(gradient).numpy() @ right.T
    assert in_their_basis == pytest.approx(np.diag(np.diag(in_their_basis)), abs=1e-4)
    assert np.diag(in_their_basis) == pytest.approx(1, abs=0.35)


@given(st.lists(st.floats(0.01, 1), min_size=9, max_size=9))
def test_ages_are_the_quantiles_of_the_bands(weights):
    shares = np.cumsum([0, *weights]) / sum(weights)
    found = ages.quantiles(torch.tensor(1 - shares[None, 1:-1], dtype=torch.float32))
    wanted = np.interp([0.5, 0.1, 0.9], shares, [0, 3, 10, 20, 30, 40, 50, 60, 70, 90])
    assert found[0].numpy() == pytest.approx(wanted, abs=0.01)


def test_the_int8_locator_agrees_with_pytorch_and_cannot_overflow():
    torch.manual_seed(0)
    crops = np.random.default_rng(0).integers(0, 256, (16, 48, 48), np.uint8)
    network = locator.LocatorNetwork()
    network(torch.from_numpy(crops)[:, None].float())  # so that no two layers' biases are equal
    graph = quantise.quantised(export.locator_graph(network), [crops])
    with torch.no_grad():
        pixels = torch.from_numpy(crops)[:, None].float()
        (straight, odds), (mirrored, other_odds) = network(pixels), network(pixels.flip(3))
    wanted = (straight + mirrored[:, [1, 0, 2, 4, 3]] * torch.tensor([-1, 1])) / 2
    points, log_odds = Network(graph)(crops)
    assert points == pytest.approx(wanted.numpy(), abs=5e-4)
    assert log_odds == pytest.approx((odds + other_odds).numpy() / 2, abs=4e-3)
    assert_is_safe_int8(graph)


def test_the_hair_tower_cannot_see_the_features_of_a_face():
    torch.manual_seed(0)
    tower, pixels = hair.HairTower().eval(), torch.rand(2, 1, 32, 32) * 255
    # The same pixels in another order, so that the brightness and the contrast stay.
    shuffled = pixels.clone()
    shuffled[..., 11:21, 12:20] = pixels[..., 11:21, 12:20].flip(2)
    assert torch.allclose(tower(pixels), tower(shuffled), atol=1e-6)
    assert not torch.allclose(tower(pixels), tower(pixels.flip(2)), atol=1e-6)


@pytest.mark.parametrize(("odds", "ratio"), [(-30, 0.3 / 0.96), (0, 1), (30, 0.7 / 0.04)])
def test_long_hair_says_more_than_short_and_no_hair_says_nothing(odds, ratio):
    tower = hair.HairTower()
    torch.nn.init.constant_(tower.head.bias, odds)
    evidence = tower.evidence(torch.zeros(1, tower.head.in_features))
    assert evidence.exp().item() == pytest.approx(ratio, rel=1e-4)
