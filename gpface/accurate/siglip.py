"""Writes SigLIP's picture tower (Zhai et al., 2023) as an int8 ONNX graph, without PyTorch."""

from collections.abc import Callable
from typing import Any

import numpy as np
from onnx import NodeProto, TensorProto, helper, numpy_helper

from gpface.arrays import Array

SIDE, WIDTH = 224, 768
_PATCH, _LAYERS, _HEADS = 16, 12, 12
# Seven bits: without VNNI, a processor adds two products in 16 bits, and eight would overflow.
_LARGEST_WEIGHT = 63
_RUNTIME = "com.microsoft"

# Gives one of the tower's tensors by its name.
Weights = Callable[[str], Array]


def picture_graph(weights: Weights) -> bytes:
    """From one RGB crop to its embedding, of unit length."""
    tower = _Tower(weights)
    tokens = tower.patches("pixels")
    for layer in range(_LAYERS):
        tokens = tower.block(tokens, f"encoder.layers.{layer}")
    pooled = tower.pool(tower.normalise(tokens, "post_layernorm"))
    features = tower.node("LpNormalization", tower.reshape(pooled, WIDTH))
    graph = helper.make_graph(
        tower.nodes,
        "siglip",
        [helper.make_tensor_value_info("pixels", TensorProto.UINT8, [SIDE, SIDE, 3])],
        [helper.make_tensor_value_info(features, TensorProto.FLOAT, [WIDTH])],
        tower.constants,
    )
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME, 1)]
    return helper.make_model(graph, opset_imports=opsets, ir_version=8).SerializeToString()


class _Tower:
    """Each method adds nodes, and gives the name of their result."""

    def __init__(self, weights: Weights) -> None:
        self._weights = weights
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def patches(self, pixels: str) -> str:
        across = SIDE // _PATCH
        grid = self.reshape(pixels, across, _PATCH, across, _PATCH, 3)
        rows = self.reshape(self.node("Transpose", grid, perm=[0, 2, 4, 1, 3]), 1, across**2, -1)
        # The tower reads pixels / 127.5 - 1, which is folded into this layer.
        weight = self._weights("embeddings.patch_embedding.weight").reshape(WIDTH, -1)
        bias = self._weights("embeddings.patch_embedding.bias") - weight.sum(1)
        floats = self.node("Cast", rows, to=TensorProto.FLOAT)
        embedded = self.node("MatMul", floats, weight.T / 127.5)
        return self.node(
            "Add", embedded, bias + self._weights("embeddings.position_embedding.weight")
        )

    def block(self, tokens: str, name: str) -> str:
        normal = self.normalise(tokens, f"{name}.layer_norm1")
        parts = (self.dense(normal, f"{name}.self_attn.{part}_proj") for part in "qkv")
        attended = self.dense(self.attend(*parts), f"{name}.self_attn.out_proj")
        return self.perceptron(self.node("Add", tokens, attended), f"{name}.layer_norm2", name)

    def pool(self, tokens: str) -> str:
        """One learned query attends to all the tokens."""
        weights = np.split(self._weights("head.attention.in_proj_weight"), 3)
        biases = np.split(self._weights("head.attention.in_proj_bias"), 3)
        query = self._weights("head.probe") @ weights[0].T + biases[0]
        keys, values = (self.multiply(tokens, weights[at], biases[at]) for at in (1, 2))
        pooled = self.dense(self.attend(query, keys, values), "head.attention.out_proj")
        return self.perceptron(pooled, "head.layernorm", "head")

    def attend(self, *queries_keys_values: str | Array) -> str:
        return self.node(
            "MultiHeadAttention", *queries_keys_values, domain=_RUNTIME, num_heads=_HEADS
        )

    def perceptron(self, tokens: str, norm: str, name: str) -> str:
        hidden = self.dense(self.normalise(tokens, norm), f"{name}.mlp.fc1")
        hidden = self.node("FastGelu", hidden, domain=_RUNTIME)
        return self.node("Add", tokens, self.dense(hidden, f"{name}.mlp.fc2"))

    def normalise(self, tokens: str, name: str) -> str:
        return self.node("LayerNormalization", tokens, *self._layer(name), epsilon=1e-6)

    def dense(self, tokens: str, name: str) -> str:
        return self.multiply(tokens, *self._layer(name))

    def multiply(self, tokens: str, weight: Array, bias: Array) -> str:
        steps = np.abs(weight).max(1) / _LARGEST_WEIGHT
        whole = np.rint(weight.T / steps).astype(np.int8)
        return self.node("DynamicQuantizeMatMul", tokens, whole, steps, "", bias, domain=_RUNTIME)

    def reshape(self, values: str, *shape: int) -> str:
        return self.node("Reshape", values, np.array(shape, np.int64))

    def node(self, operator: str, *inputs: str | Array, **attributes: Any) -> str:
        names = [one if isinstance(one, str) else self._constant(one) for one in inputs]
        result = f"{operator}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [result], **attributes))
        return result

    def _constant(self, array: Array) -> str:
        self.constants.append(numpy_helper.from_array(array, f"constant_{len(self.constants)}"))
        return self.constants[-1].name

    def _layer(self, name: str) -> tuple[Array, Array]:
        return self._weights(f"{name}.weight"), self._weights(f"{name}.bias")
