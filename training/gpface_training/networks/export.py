"""Wraps the trained networks for serving, mirror averaging included, and writes them as ONNX."""

import io
import warnings

import torch
from torch import Tensor, nn
from torch.nn import functional

from gpface.detectors.builtin import STRIDES
from gpface_training import framing
from gpface_training.framing import MIRRORED_ORDER
from gpface_training.networks.ages import AgeHead
from gpface_training.networks.detector import DetectorNetwork
from gpface_training.networks.hair import HairTower
from gpface_training.networks.layers import standardise
from gpface_training.networks.locator import LocatorNetwork
from gpface_training.networks.towers import Tower
from gpface_training.networks.views import COARSE_SIDE

_GREY = torch.tensor([0.299, 0.587, 0.114]).reshape(1, 3, 1, 1)


def _with_mirror_images(pixels: Tensor) -> Tensor:
    # onnxruntime multiplies by this matrix several times as fast as it reverses a row.
    reversal = torch.eye(int(pixels.shape[3])).flip(0)
    return torch.cat([pixels, pixels @ reversal])


def _small_and_grey(pixels: Tensor, by: int) -> Tensor:
    return functional.conv2d(pixels, _GREY.expand(1, 3, by, by) / by**2, stride=by)


class ServedLocator(nn.Module):
    """Averages over the mirror image. Each operation costs time, so one layer does all of that."""

    def __init__(self, network: LocatorNetwork) -> None:
        super().__init__()
        self.network, width = network, network.head.in_features
        with torch.no_grad():
            # The outputs are affine in the hidden units, so their values at 0 and each 1 fix them.
            basis = torch.cat([torch.zeros(1, width), torch.eye(width)])
            points, odds = network.outputs(basis)
            unmirrored = points[:, MIRRORED_ORDER] * torch.tensor([-1.0, 1.0])
            rows = [
                torch.cat([one.flatten(1), odds[:, None]], 1) / 2 for one in (points, unmirrored)
            ]
        self.weights = torch.stack([one[1:] - one[0] for one in rows])
        self.bias = rows[0][0] + rows[1][0]

    def forward(self, crops: Tensor) -> tuple[Tensor, Tensor]:
        hidden = self.network.hidden(_with_mirror_images(standardise(crops.float()[:, None])))
        both = hidden.reshape(2, -1, self.network.head.in_features) @ self.weights
        outputs = both.sum(0) + self.bias
        return outputs[:, :10].reshape(-1, 5, 2), outputs[:, 10]


class ServedEncoder(nn.Module):
    """Gives the features, which are `projection` of the towers' pooled maps, and the ages."""

    def __init__(self, face: Tower, context: Tower, hair: HairTower) -> None:
        super().__init__()
        self.face, self.context, self.hair = face, context, hair
        self.ages = AgeHead(face, context)
        self.projection: nn.Module = nn.Identity()

    def pooled(self, crops: Tensor) -> Tensor:
        """Averaged over the mirror image. The last column is the hair tower's evidence."""
        pixels = crops.permute(0, 3, 1, 2).float()
        rim = (framing.ENCODER.width - framing.INNER_FACE.width) // 2
        views = {
            self.face: _small_and_grey(pixels[:, :, rim:-rim, rim:-rim], 2),
            self.context: pixels,
            self.hair: _small_and_grey(pixels, framing.ENCODER.width // COARSE_SIDE),
        }
        pooled = [
            tower.pool(_with_mirror_images(tower.standardised(view)))
            .reshape(2, -1, tower.head.in_features)
            .mean(0)
            for tower, view in views.items()
        ]
        return torch.cat([*pooled, self.hair.evidence(pooled[-1])], 1)

    def forward(self, crops: Tensor) -> tuple[Tensor, Tensor]:
        pooled = self.pooled(crops)
        return self.projection(pooled), self.ages(pooled)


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
