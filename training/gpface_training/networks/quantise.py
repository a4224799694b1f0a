"""Turns a graph's convolutions to int8, which runs them faster."""

import tempfile
from collections.abc import Iterable
from pathlib import Path

import onnx
from onnxruntime import quantization

from gpface.arrays import Array

_COLOURS = 3


class _Samples(quantization.CalibrationDataReader):  # type: ignore[misc]
    def __init__(self, name: str, batches: Iterable[Array]) -> None:
        self._feeds = ({name: batch} for batch in batches)

    def get_next(self) -> dict[str, Array] | None:
        return next(self._feeds, None)


def quantised(graph: bytes, batches: Iterable[Array]) -> bytes:
    """`batches` are usual inputs, from which each layer's range is taken."""
    model = onnx.load_from_string(graph)
    with tempfile.TemporaryDirectory() as folder:
        quantization.quantize_static(
            model,
            path := Path(folder, "graph.onnx"),
            _Samples(model.graph.input[0].name, batches),
            quant_format=quantization.QuantFormat.QOperator,
            nodes_to_quantize=_trunk(model.graph),
            per_channel=True,
            # Seven-bit weights cannot overflow without VNNI, so every processor gives one answer.
            reduce_range=True,
            activation_type=quantization.QuantType.QUInt8,
            extra_options={"CalibMovingAverage": True},
        )
        return path.read_bytes()


def _trunk(graph: onnx.GraphProto) -> list[str]:
    """Each convolution with its rectifier, and the sums of these.

    Heads stay in floats for their precision, and first layers as they are faster so.
    """
    makers = {node.output[0]: node for node in graph.node}
    channels = {weight.name: weight.dims[1] for weight in graph.initializer if len(weight.dims) > 1}
    chosen: dict[str, onnx.NodeProto] = {}
    for node in graph.node:
        if node.op_type == "Relu" and (before := makers[node.input[0]]).op_type == "Conv":
            if channels[before.input[1]] > _COLOURS:
                chosen |= {before.output[0]: before, node.output[0]: node}
        elif node.op_type == "Add" and all(name in chosen for name in node.input):
            chosen[node.output[0]] = node
    return [node.name for node in chosen.values()]
