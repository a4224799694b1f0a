"""Wraps the trained networks for serving, mirror averaging included, and writes them as ONNX."""

import io
import warnings

import torch
from torch import Tensor, nn
from torch.nn import functional

from gpface.detectors.builtin import STRIDES
from gpface_training import framing
from gpface_training.framing import MIRRORED_ORDER
from gpface_training.networks.detector import DetectorNetwork
from gpface_training.networks.locator import LocatorNetwork
from gpface_training.networks.towers import Tower

_GREY = torch.tensor([0.299, 0.587, 0.114]).reshape(1, 3, 1, 1)


def _with_mirror_images(pixels: Tensor) -> Tensor:
    return torch.cat([pixels, pixels.flip(3)])


class ServedLocator(nn.Module):
    def __init__(self, network: LocatorNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, crops: Tensor) -> tuple[Tensor, Tensor]:
        points, log_odds = self.network(_with_mirror_images(crops.float()[:, None]))
        straight, mirrored = points.reshape(2, -1, 5, 2)
        unmirrored = mirrored[:, MIRRORED_ORDER] * torch.tensor([-1.0, 1.0])
        return (straight + unmirrored) / 2, log_odds.reshape(2, -1).mean(0)


class ServedEncoder(nn.Module):
    """Both towers' pooled maps, averaged over the mirror image, then `projection`."""

    def __init__(self, face: Tower, context: Tower) -> None:
        super().__init__()
        self.face, self.context = face, context
        self.projection: nn.Module = nn.Identity()

    def forward(self, crops: Tensor) -> Tensor:
        pixels = _with_mirror_images(crops.permute(0, 3, 1, 2).float())
        rim = (framing.ENCODER.width - framing.INNER_FACE.width) // 2
        inner = functional.conv2d(
            pixels[:, :, rim:-rim, rim:-rim], _GREY.expand(1, 3, 2, 2) / 4, stride=2
        )
        pooled = torch.cat([self.face.pooled(inner), self.context.pooled(pixels)], 1)
        width = self.face.head.in_features + self.context.head.in_features
        return self.projection(pooled.reshape(2, -1, width).mean(0))


def locator_graph(network: LocatorNetwork) -> bytes:
    return _export(
        ServedLocator(network), _crops(framing.LOCATOR.height, framing.LOCATOR.width), {0: "faces"}
    )


def encoder_graph(encoder: ServedEncoder) -> bytes:
    return _export(encoder, _crops(framing.ENCODER.height, framing.ENCODER.width, 3), {0: "faces"})


def detector_graph(network: DetectorNetwork) -> bytes:
    names = [f"stride_{stride}" for stride in STRIDES]
    return _export(network, torch.zeros(1, 1, 64, 64), {2: "height", 3: "width"}, names)


def _crops(*shape: int) -> Tensor:
    return torch.zeros((2, *shape), dtype=torch.uint8)


def _export(
    module: nn.Module, example: Tensor, free_axes: dict[int, str], outputs: list[str] | None = None
) -> bytes:
    graph = io.BytesIO()
    # The tracing exporter needs no further packages and writes no source paths into the graph.
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            module.eval(),
            (example,),
            graph,  # type: ignore[arg-type]
            input_names=["pixels"],
            output_names=outputs,
            dynamic_axes={"pixels": free_axes},
            opset_version=17,
            dynamo=False,
        )
    return graph.getvalue()
