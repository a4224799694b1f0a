"""The convolutional body that all our networks share."""

from collections.abc import Sequence

from torch import Tensor, nn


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
    """Remove brightness and contrast. The floor keeps a nearly flat crop faint."""
    centred = pixels - pixels.mean((1, 2, 3), keepdim=True)
    return centred / (centred.square().mean((1, 2, 3), keepdim=True) + 36).sqrt()
