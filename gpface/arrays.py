"""Names for the array types that recur in signatures."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Floats = NDArray[np.floating[Any]]
# Height x width (x RGB), 0 to 255.
Pixels = NDArray[Any]
# Positions as x + iy, where the top-left pixel covers 0..1 on both axes.
Points = NDArray[np.complexfloating[Any, Any]]
