"""The convolutional body that all our networks share."""

from collections.abc import Sequence

from torch import Tensor, nn
from torch.nn import functional


def convolution(inputs: int, outputs: int, stride: int = 1, size: int = 3) -> nn.Sequential:
    padding = (size - stride + 1) // 2
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, size, stride, padding, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


class Residual(nn.Module):
    def __init__(self, channels: int, depth: int) -> None:
        super().__init__()
        self.branch = nn.Sequential(*(convolution(channels, channels) for _ in range(depth)))

    def forward(self, maps: Tensor) -> Tensor:
        return maps + self.branch(maps)


def stages(channels: int, plan: Sequence[tuple[int, int]]) -> nn.Sequential:
    """For each (width, depth): halve the maps, then add `depth` convolutions as a residual."""
    layers = nn.Sequential()
    for width, depth in plan:
        layers.append(convolution(channels, width, stride=2))
        if depth:
            layers.append(Residual(width, depth))
        channels = width
    return layers


def standardise(pixels: Tensor) -> Tensor:
    """Remove brightness and contrast, and a bright window. The floor keeps a flat crop faint."""
    shape = [int(side) for side in pixels.shape[1:]]
    ceiling = 3 * _middle(pixels, shape[-1] // 2).mean((1, 2, 3), keepdim=True) + 10
    return functional.layer_norm(pixels.minimum(ceiling), shape, eps=36)


def standardise_by_middle(pixels: Tensor, width: int) -> Tensor:
    """Go by the face alone, and clip the rest, so that a bright window cannot drown it."""
    middle = _middle(pixels, width)
    mean = middle.mean((1, 2, 3), keepdim=True)
    spread = (2 * (middle - mean).square().mean((1, 2, 3), keepdim=True) + 9).sqrt()
    return ((pixels - mean) / spread).clamp(-3, 3)


def _middle(pixels: Tensor, width: int) -> Tensor:
    rim = (int(pixels.shape[2]) - width) // 2
    return pixels[:, :, rim:-rim, rim:-rim]
