"""Gets the backbone's weights, from the hub or a folder, and turns them into a network."""

import hashlib
from pathlib import Path

import huggingface_hub
from safetensors import safe_open

from gpface.accurate.siglip import picture_graph
from gpface.errors import BackboneUnavailableError
from gpface.network import Network

REPOSITORY = "google/siglip-base-patch16-224"
REVISION = "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed"
FILE_NAME = "model.safetensors"
SHA256 = "2c63cb7d1f2e95ba501893cbb8faeb4ea9a3af295498d35097126228659c2af8"
_ADVICE = (
    f"Download {FILE_NAME} from https://huggingface.co/{REPOSITORY}/tree/{REVISION}, "
    "and name its folder with --from."
)


def load_backbone(source: Path | None = None) -> Network:
    """`source` is the file or its folder. Without one, the hub's client shows its progress."""
    with safe_open(_on_disk(source) if source else _from_hub(), "numpy") as tensors:
        return Network(picture_graph(lambda name: tensors.get_tensor(f"vision_model.{name}")))


def _on_disk(source: Path) -> Path:
    path = source / FILE_NAME if source.is_dir() else source
    if not path.is_file():
        raise BackboneUnavailableError(f"There is no file {path}. {_ADVICE}")
    if not _is_whole(path):
        raise BackboneUnavailableError(f"{path} is another model, or is cut short. {_ADVICE}")
    return path


def _from_hub() -> Path:
    for again in (False, True):  # the second time repairs a damaged copy in the hub's cache
        try:
            path = huggingface_hub.hf_hub_download(
                REPOSITORY, FILE_NAME, revision=REVISION, force_download=again
            )
        except Exception as error:
            reason = f"The Hugging Face hub did not give {REPOSITORY} ({type(error).__name__})."
            raise BackboneUnavailableError(f"{reason} {_ADVICE}") from error
        if _is_whole(Path(path)):
            return Path(path)
    raise BackboneUnavailableError(f"What the hub gave has the wrong hash. {_ADVICE}")


def _is_whole(path: Path) -> bool:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest() == SHA256
