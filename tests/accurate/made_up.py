"""A backbone of no weights, so that the `accurate` model can be made without a download."""

import numpy as np
from onnx import TensorProto, helper, numpy_helper
from PIL import Image

from gpface.accurate.blueprint import Blueprint
from gpface.accurate.siglip import SIDE, WIDTH
from gpface.network import Network
from tests.pictures import MAN, WOMAN, opened


def backbone_that_sees(female):
    """It gives one embedding for every crop, far along the shipped direction of gender."""
    direction = Blueprint.read().projection[-WIDTH:, 1]
    embedding = (1.2 if female else -1.2) * direction / (direction @ direction)
    graph = helper.make_graph(
        [helper.make_node("Identity", ["embedding"], ["features"])],
        "made up",
        [helper.make_tensor_value_info("pixels", TensorProto.UINT8, [SIDE, SIDE, 3])],
        [helper.make_tensor_value_info("features", TensorProto.FLOAT, [WIDTH])],
        [numpy_helper.from_array(np.float32(embedding), "embedding")],
    )
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])
    return Network(model.SerializeToString())


def doubtful_face(pipeline, model):
    """The blend of the two average faces about which the model is least sure."""
    blends = [Image.blend(opened(MAN), opened(WOMAN), share / 20) for share in range(4, 17)]
    return min(blends, key=lambda one: pipeline.classify(model, one).faces[0].probability)
