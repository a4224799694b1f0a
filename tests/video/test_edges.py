import numpy as np

from gpface.picture import Picture
from gpface.video import edges
from gpface_training.usual_edges import usual_edges
from tests.pictures import WOMAN, opened, write_set


def test_damping_flattens_the_ways_in_which_faces_most_vary(tmp_path):
    usual = usual_edges(sorted(write_set(tmp_path, 3).glob("*/*"))).astype(float)
    assert usual.shape == edges._usual().shape
    directions = usual[:, 1:]
    products = directions @ directions.mT
    dampings = np.diagonal(products, axis1=1, axis2=2)
    np.testing.assert_allclose(products, dampings[..., None] * np.eye(24), atol=0.002)
    assert (dampings < 1).all() and (np.diff(dampings) > -0.002).all() and dampings.max() > 0.5


def test_a_shifted_face_has_the_same_blocks_at_that_shift(builtin, model):
    picture = Picture(np.asarray(opened(WOMAN)))
    (face,) = builtin.finder(model.recipe).find(picture)
    field = edges.edges_of(picture, face.placement)
    shifted = edges.own_blocks(np.roll(field, (1, -2), (0, 1)), edges.REACH)
    correlations = (shifted @ edges.own_blocks(field).mT).reshape(-1, 7, 7)
    np.testing.assert_allclose(correlations[:, 3 + 1, 3 - 2], 1, atol=0.01)
