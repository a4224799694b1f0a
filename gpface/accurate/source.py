"""Gets the backbone's weights, from the hub or a folder, and turns them into a network."""

from pathlib import Path

from safetensors import safe_open

from gpface.accurate.siglip import picture_graph
from gpface.errors import BackboneUnavailableError
from gpface.hub import HubFile
from gpface.network import Network

WEIGHTS = HubFile(
    "google/siglip-base-patch16-224",
    "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed",
    "model.safetensors",
    "2c63cb7d1f2e95ba501893cbb8faeb4ea9a3af295498d35097126228659c2af8",
)
_ADVICE = f"Download {WEIGHTS.name} from {WEIGHTS.page}, and name its folder with --from."


def load_backbone(source: Path | None = None) -> Network:
    """`source` is the file or its folder. Without one, the hub's client shows its progress."""
    with safe_open(_on_disk(source) if source else _from_hub(), "numpy") as tensors:
        return Network(picture_graph(lambda name: tensors.get_tensor(f"vision_model.{name}")))


def _on_disk(source: Path) -> Path:
    path = source / WEIGHTS.name if source.is_dir() else source
    if not path.is_file():
        raise BackboneUnavailableError(f"There is no file {path}. {_ADVICE}")
    if not WEIGHTS.is_at(path):
        raise BackboneUnavailableError(f"{path} is another model, or is cut short. {_ADVICE}")
    return path


def _from_hub() -> Path:
    try:
        path = WEIGHTS.download()
    except Exception as error:
        reason = f"The Hugging Face hub did not give {WEIGHTS.repository} ({type(error).__name__})."
        raise BackboneUnavailableError(f"{reason} {_ADVICE}") from error
    if not path:
        raise BackboneUnavailableError(f"What the hub gave has the wrong hash. {_ADVICE}")
    return path
