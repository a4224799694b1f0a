import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.interpolate import LinearNDInterpolator
from sklearn.decomposition import PCA

from gpface.picture import Picture
from gpface_training.appearance.draw import render
from gpface_training.appearance.fit import (
    fit_appearance,
    fit_mesh,
    mean_shape,
    principal_components,
)
from gpface_training.appearance.landmark_files import read_landmarks
from gpface_training.errors import DataError

RNG = np.random.default_rng(0)
BASE = np.r_[40 * np.exp(2j * np.pi * np.arange(9) / 9), -12 - 9j, 13 - 8j, 15j]
SHAPES = BASE + RNG.normal(0, 1.5, (30, 12, 2)) @ [1, 1j] + (64 + 64j)
MESH = fit_mesh(SHAPES)


def test_mean_shape_matches_the_usual_iteration():
    mean = SHAPES[0] - SHAPES[0].mean()
    centred = SHAPES - SHAPES.mean(1, keepdims=True)
    for _ in range(50):
        mean = np.mean(
            [shape * np.vdot(shape, mean) / np.vdot(shape, shape) for shape in centred], 0
        )
        mean /= np.linalg.norm(mean)
    assert abs(np.vdot(mean, mean_shape(SHAPES))) == pytest.approx(1)
    assert abs(np.angle(np.vdot(BASE, mean_shape(SHAPES)))) < 0.02


@given(st.floats(0.1, 50), st.floats(-3, 3), st.complex_numbers(max_magnitude=1e4))
def test_shape_ignores_size_roll_and_position(size, roll, shift):
    moved = SHAPES[0] * size * np.exp(1j * roll) + shift
    assert_allclose(MESH.normalised_shape(moved), MESH.normalised_shape(SHAPES[0]), atol=1e-9)


def test_the_warp_is_piecewise_affine_over_about_5000_pixels():
    rows, columns = np.nonzero(MESH.patch.mask)
    assert len(rows) == pytest.approx(5000, rel=0.02)
    reference = LinearNDInterpolator(np.c_[MESH.reference.real, MESH.reference.imag], SHAPES[0])
    assert_allclose(MESH.patch.warp(SHAPES[0]), reference(columns + 0.5, rows + 0.5), atol=1e-8)


def test_texture_samples_bilinearly_and_ignores_lighting():
    ramp = np.tile(np.arange(128), (128, 1))
    across = MESH.patch.warp(SHAPES[0]).real
    for pixels in (2 * ramp, ramp + 60):
        texture = MESH.texture(Picture(pixels.astype(np.uint8)), SHAPES[0])
        assert_allclose(texture, (across - across.mean()) / across.std(), atol=0.04)


@pytest.mark.parametrize("shape", [(40, 8), (8, 40)])
def test_pca_matches_scikit_learn(shape):
    samples = RNG.normal(size=shape) * np.linspace(3, 1, shape[1])
    ours, theirs = principal_components(samples, 0.9), PCA(0.9).fit(samples)
    assert_allclose(abs(ours.project(samples)), abs(theirs.transform(samples)), atol=1e-8)
    assert_allclose(ours.eigenvalues, theirs.explained_variance_ * (1 - 1 / shape[0]))


def test_parameters_reconstruct_the_face_and_its_picture_encodes_back():
    rows, columns = np.nonzero(MESH.patch.mask)
    textures = np.sin(np.outer(RNG.uniform(0.08, 0.15, 30), columns)) + np.cos(rows / 9)
    textures = (textures - textures.mean(1, keepdims=True)) / textures.std(1, keepdims=True)
    shapes = MESH.normalised_shape(SHAPES)
    model = fit_appearance(MESH, shapes, textures, detected=False, variance=1)
    parameters = model.project(shapes, textures)
    assert model.combined.eigenvalues.sum() == pytest.approx(2 * model.texture.eigenvalues.sum())
    shape, texture = model.instance(parameters[3])
    assert_allclose(shape, shapes[3], atol=1e-6)
    assert_allclose(texture, textures[3], atol=1e-3)

    picture = render(model, parameters[3])
    drawn, points = np.nonzero(picture < 255), shape.view(complex)
    points = points * (np.ptp(drawn[1]) + 1) / np.ptp(points.real) + (64 + 64j)
    again = model.encode(Picture(picture), points)
    assert np.linalg.norm(parameters - again, axis=1).argmin() == 3


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.pts", "version: 1\nn_points: 3\n{\n10.5 20.5\n50.5 20.5\n30.5 60.5\n}\n"),
        (
            "a.PTS",
            "\ufeffn_points:  3\r\n{\r\n10.5\t20.5\r\n\r\n50.5 20.5\r\n30.5 60.5\r\n}",
        ),
        (
            "a.asf",
            "# points\n3\n\n0 0 .1 .1 0 2 1\n0 0 .5 .1 1 0 2\n0 0 .3 .3 2 1 0\n# host\na.jpg",
        ),
    ],
)
def test_landmark_files_are_read_in_pixels(tmp_path, name, text):
    (path := tmp_path / name).write_text(text, encoding="utf-8")
    assert_allclose(read_landmarks(path, 100, 200), [10 + 20j, 50 + 20j, 30 + 60j])


@pytest.mark.parametrize(
    ("points", "message"),
    [
        ("1 1\n9 1\n", "declares 3 landmarks, but holds 2"),
        ("1 1\n5 5\n9 9\n", "degenerate"),
        ("4 4\n4 4\n4 4\n", "degenerate"),
        ("1 1\n9 1\nnan 9\n", "degenerate"),
        ("1 1\n9 one\n5 9\n", "not a well-formed"),
        ("501 1\n509 1\n505 9\n", "outside"),
    ],
)
def test_a_bad_landmark_file_is_named(tmp_path, points, message):
    (path := tmp_path / "bad.pts").write_text(f"n_points: 3\n{{\n{points}}}")
    with pytest.raises(DataError, match=rf"bad\.pts.*{message}"):
        read_landmarks(path, 100, 100)
