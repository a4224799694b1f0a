"""Pinned files on the Hugging Face hub."""

import hashlib
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class HubFile:
    repository: str
    revision: str
    name: str
    sha256: str

    @property
    def page(self) -> str:
        return f"https://huggingface.co/{self.repository}/tree/{self.revision}"

    def download(self) -> Path | None:
        """None if what the hub gives has another hash. A damaged copy in its cache is replaced."""
        from huggingface_hub import hf_hub_download

        for again in (False, True):
            path = Path(
                hf_hub_download(
                    self.repository, self.name, revision=self.revision, force_download=again
                )
            )
            if self.is_at(path):
                return path
        return None

    def is_at(self, path: Path) -> bool:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest() == self.sha256
