"""The YuNet detector (Wu, Peng and Yu, 2023) on onnxruntime."""

from dataclasses import dataclass

import cv2
import numpy as np

from gpface.alignment import Similarity, Template
from gpface.arrays import Floats, Pixels, Points
from gpface.detectors import Proposal
from gpface.network import Network
from gpface.picture import Picture

_MIN_SCORE = 0.3
# YuNet was trained on faces up to about this size; larger ones need a shrunk view.
_WIDEST_FACE = 256
# Where YuNet puts its five points on FairFace's crops.
_POINTS = Template(
    np.array([-0.181 - 0.203j, 0.181 - 0.203j, 0.012j, -0.153 + 0.18j, 0.153 + 0.18j])
)
_STRIDES = (8, 16, 32)
_OUTPUTS = [f"{head}_{stride}" for stride in _STRIDES for head in ("cls", "obj", "bbox", "kps")]


@dataclass(frozen=True)
class Detection:
    box: Floats  # x, y, width, height
    points: Points
    score: float


class YuNet:
    name, looks_closer = "yunet", False

    def __init__(self, graph: bytes) -> None:
        """`graph` has been through `accepting_any_size`."""
        self._network = Network(graph)

    def propose(self, pixels: Pixels) -> list[Proposal]:
        views = [(pixels, Similarity(0, 1))]
        if min(pixels.shape[:2]) > _WIDEST_FACE:
            scale = _WIDEST_FACE / 2 / max(pixels.shape)
            views.append((Picture(pixels).scaled(scale), Similarity(0, 1 / scale)))
        return [
            Proposal(placing.place(_POINTS.fit(found.points)), 25 * (found.score - 0.62))
            for shown, placing in views
            for found in self.detect(shown, _MIN_SCORE)
        ]

    def detect(self, pixels: Pixels, min_score: float) -> list[Detection]:
        height, width = pixels.shape[:2]
        batch = np.zeros((1, 3, height + -height % 32, width + -width % 32), np.float32)
        batch[0, :, :height, :width] = pixels.transpose(2, 0, 1)[::-1]
        outputs = self._network(batch, _OUTPUTS)

        found: list[Detection] = []
        for index, stride in enumerate(_STRIDES):
            face, objectness, boxes, points = (out[0] for out in outputs[4 * index : 4 * index + 4])
            scores = np.sqrt(np.maximum(face * objectness, 0))[:, 0]
            cells = np.flatnonzero(scores >= min_score)
            if not len(cells):
                continue
            rows, columns = np.divmod(cells, batch.shape[3] // stride)
            size = np.exp(boxes[cells, 2:]) * stride
            corner = (np.column_stack([columns, rows]) + boxes[cells, :2]) * stride - size / 2
            marks = (points[cells].view(np.complex64) + (columns + 1j * rows)[:, None]) * stride
            found += map(Detection, np.hstack([corner, size]), marks, scores[cells].tolist())
        kept = cv2.dnn.NMSBoxes(
            [one.box.tolist() for one in found], [one.score for one in found], min_score, 0.3
        )
        return [found[index] for index in kept]


def accepting_any_size(graph: bytes) -> bytes:
    """The file declares 640 x 640, but the network is fully convolutional."""
    import onnx

    model = onnx.load_from_string(graph)
    del model.graph.value_info[:]
    for port in (*model.graph.input, *model.graph.output):
        if port.name == "input" or port.name in _OUTPUTS:
            port.type.tensor_type.ClearField("shape")
    return model.SerializeToString()
