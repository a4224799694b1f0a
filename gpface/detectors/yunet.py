"""The YuNet detector (Wu, Peng and Yu, 2023) on onnxruntime."""

import re
from dataclasses import dataclass

import cv2
import numpy as np

from gpface.alignment import Similarity
from gpface.arrays import Floats, Pixels, Points
from gpface.detectors import Proposal
from gpface.detectors.views import view
from gpface.network import Network

_MIN_SCORE = 0.3
# YuNet was trained on faces up to about this size; larger ones need a shrunk view.
_WIDEST_FACE = 256
_DIMENSION_OF_640 = b"\x0a\x03\x08\x80\x05"
_STRIDES = (8, 16, 32)
_OUTPUTS = [f"{head}_{stride}" for stride in _STRIDES for head in ("cls", "obj", "bbox", "kps")]


@dataclass(frozen=True)
class Detection:
    box: Floats  # x, y, width, height
    points: Points
    score: float


class YuNet:
    name = "yunet"
    smallest_face = 12

    def __init__(self, graph: bytes) -> None:
        self._network = Network(_accept_any_size(graph))

    def usual_scale(self, longer_side: int) -> float:
        return min(0.4, 768 / longer_side)

    def propose(self, pixels: Pixels) -> list[Proposal]:
        views = [(pixels, Similarity(0, 1))]
        if min(pixels.shape[:2]) > _WIDEST_FACE:
            views.append(view(pixels, _WIDEST_FACE // 2))
        return [
            Proposal(placing.place(Similarity.fit(found.points)), 25 * (found.score - 0.62))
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


def _accept_any_size(graph: bytes) -> bytes:
    """The file declares 640 x 640, but the network is fully convolutional.

    Importing `onnx` to edit it would take a third of start-up. The file is pinned by its hash, so
    the bytes are edited instead: from the input's height on, it holds only declared shapes, and
    each fixed dimension becomes an unknown one of the same length.
    """
    start = graph.index(_DIMENSION_OF_640)
    shapes = re.sub(
        rb"\x0a\x03\x08[\x80-\xff].", b"\x0a\x03\x1a\x01?", graph[start:], flags=re.DOTALL
    )
    return graph[:start] + re.sub(rb"\x0a\x02\x08.", b"\x0a\x02\x1a\x00", shapes, flags=re.DOTALL)
