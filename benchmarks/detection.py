"""What each detector finds, and what it wrongly finds, measured through HTTP.

DATA holds the unpacked sets; docs/model-card.md says where each comes from.
"""

import io
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
from PIL import Image

from benchmarks.degradation import central_face, dark
from benchmarks.servers import GPFACE, serving
from benchmarks.timing import print_markdown
from gpface.client import Client
from gpface.results import Classification
from gpface_training.appearance.landmark_files import read_landmarks
from gpface_training.data.photos import read_photos, read_unlabelled
from gpface_training.networks.corpus import split_of
from gpface_training.networks.scenes import PEOPLE

Classify = Callable[[bytes], Classification]
_TURNS = (0, 45, 90, 180, 270)
# In these, the labelled face covers the middle of the picture, and no other face counts.
_CENTRED = ("lfw", "utkface", "fairface448")


def share_found(classify: Classify, files: list[Path], *, centred: bool = False) -> float:
    results = (classify(file.read_bytes()) for file in files)
    return float(np.mean([bool(central_face(one) if centred else one.faces) for one in results]))


def changed(file: Path, change: Callable[[Image.Image], Image.Image]) -> bytes:
    change(Image.open(file).convert("RGB")).save(buffer := io.BytesIO(), "PNG", compress_level=0)
    return buffer.getvalue()


def right_when_turned(classify: Classify, folder: Path, degrees: int, every: int = 1) -> float:
    def turned(image: Image.Image) -> Image.Image:
        return image.rotate(degrees, Image.Resampling.BICUBIC)

    photos = read_photos(folder)[::every]
    faces = (central_face(classify(changed(photo.path, turned))) for photo in photos)
    return float(
        np.mean([bool(f and f.label == p.label) for f, p in zip(faces, photos, strict=True)])
    )


def found_in_groups(classify: Classify, folder: Path) -> list[bool]:
    found = []
    for image in (
        i for table in folder.glob("*.xml") for i in ElementTree.parse(table).iter("image")
    ):
        faces = classify((folder / image.attrib["file"]).read_bytes()).faces
        eyes = np.array([np.add(f.eyes.left, f.eyes.right) / 2 for f in faces]).reshape(-1, 2)
        for box in image.iter("box"):
            left, top, width, height = (
                int(box.attrib[key]) for key in ("left", "top", "width", "height")
            )
            found.append(
                bool(((eyes > (left, top)) & (eyes < (left + width, top + height))).all(1).any())
            )
    return found


def eye_error(classify: Classify, folder: Path) -> float:
    """The mean, over the distance between the pupils."""
    errors = []
    for path in folder.glob("images/*.pts"):
        result = classify(path.with_suffix(".jpg").read_bytes())
        pupils = np.sort_complex(read_landmarks(path, result.image.width, result.image.height)[:2])
        eyes = result.faces[0].eyes
        misses = abs(pupils - [complex(*eyes.left), complex(*eyes.right)])
        errors.append(misses.mean() / abs(pupils[1] - pupils[0]))
    return float(np.mean(errors))


def files_of(folder: Path) -> list[Path]:
    return [photo.path for photo in read_unlabelled(folder)]


def empty_scenes(folder: Path) -> list[Path]:
    rows = enumerate(files_of(folder))
    return [file for row, file in rows if split_of("scenes", row) == "test" and row not in PEOPLE]


def figures(classify: Classify, data: Path) -> Iterator[tuple[str, str]]:
    for name in ("london", "portraits", "lfw", "utkface", "ages", "fairface448", "masked"):
        files = files_of(data / name)[:: 10 if name == "portraits" else 1]
        share = share_found(classify, files, centred=name in _CENTRED)
        yield f"Found in {name} ({len(files)} photos)", f"{share:.1%}"
    dim = (changed(file, lambda image: dark(image, None, 0.08)) for file in files_of(data / "lfw"))
    share = float(np.mean([bool(central_face(classify(picture))) for picture in dim]))
    yield "Found in lfw at 8% of the light, with noise", f"{share:.1%}"
    found = found_in_groups(classify, data / "groups")
    yield f"Found of the {len(found)} faces in groups", str(sum(found))
    for degrees in _TURNS:
        right = right_when_turned(classify, data / "lfw", degrees)
        yield f"Right on lfw turned by {degrees} degrees", f"{right:.1%}"
    for name, files in (
        ("animals", files_of(data / "animals")),
        ("scenes without people", empty_scenes(data / "scenes")),
    ):
        yield (
            f'With a "face", of {len(files)} {name}',
            f"{share_found(classify, files) * len(files):.0f}",
        )
    yield "Eye error on london", f"{eye_error(classify, data / 'london'):.1%}"


def main(data: Path) -> None:
    columns = []
    for detector in ("builtin", "yunet"):
        with (
            serving(GPFACE, cores=2, detector=detector) as server,
            Client(f"http://127.0.0.1:{server.port}") as client,
        ):
            columns.append(dict(figures(client.classify, data)))
    print_markdown(
        ["", "Built-in", "YuNet"], [[row, *(c[row] for c in columns)] for row in columns[0]]
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
