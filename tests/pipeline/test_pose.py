import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageOps
from scipy.spatial.transform import Rotation

from gpface.locator import Face
from gpface.pose import pose_of
from tests.pictures import WOMAN, opened, scene


@given(st.integers(-55, 55), st.integers(-20, 20), st.integers(-170, 170), st.floats(10, 900))
def test_the_pose_of_a_head_that_scipy_turned_is_recovered(model, yaw, pitch, roll, size):
    locator = model.recipe.locator
    flat = locator.template.points
    # x is to the right, y down, and z away from the camera.
    head = np.column_stack([flat.real, flat.imag, [0, 0, -0.2, 0, 0]])
    x, y, _ = Rotation.from_euler("yxz", [-yaw, -pitch, roll], degrees=True).apply(head).T
    pose = pose_of(Face((x + 1j * y) * size + (300 + 200j), locator))
    right, down, away = Rotation.from_euler("yx", [-yaw, -pitch], degrees=True).apply([0, 0, -1])
    bearing, elevation = np.degrees([np.arctan2(right, -away), -np.arcsin(down)])
    assert (np.sign(round(bearing)), np.sign(round(elevation))) == (np.sign(yaw), np.sign(pitch))
    assert (pose.yaw, pose.pitch, pose.roll) == pytest.approx((bearing, elevation, roll), abs=0.51)


@pytest.mark.parametrize("degrees", [0, 20, -35, 90])
def test_roll_is_clockwise_in_the_picture(builtin, model, degrees):
    image = scene((520, 520), (WOMAN, 100, 60, 320)).rotate(-degrees, Image.Resampling.BILINEAR)
    (face,) = builtin.classify(model, image).faces
    assert dict(face.pose) == pytest.approx({"yaw": 0, "pitch": 0, "roll": degrees}, abs=4)


def test_a_mirror_reverses_yaw_and_roll(builtin, model):
    skewed = opened(WOMAN).transform((320, 400), Image.Transform.AFFINE, (1, 0.2, -40, 0.1, 1, 0))
    one, other = (
        builtin.classify(model, i).faces[0].pose for i in (skewed, ImageOps.mirror(skewed))
    )
    assert one.roll and (one.yaw, one.pitch, one.roll) == (-other.yaw, other.pitch, -other.roll)
