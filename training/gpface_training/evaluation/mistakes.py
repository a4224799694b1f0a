"""The photos that deserve a look, worst first."""

from dataclasses import dataclass
from pathlib import Path

from gpface_training.evaluation.evaluate import Evaluation
from gpface_training.evaluation.photo_results import Answer, PhotoResult
from gpface_training.reporting.table import Table


@dataclass(frozen=True)
class Listing:
    title: str
    caption: str
    # The columns after the file's name, and each photo's cells in them.
    header: list[str]
    entries: list[tuple[PhotoResult, list[str]]]

    def table(self, folder: Path | None = None, part: slice = slice(None)) -> Table:
        rows = [[name_of(photo, folder), *cells] for photo, cells in self.entries[part]]
        return Table(self.title, ["File", *self.header], rows)


def name_of(photo: PhotoResult, folder: Path | None) -> str:
    path = Path(photo.file)
    return str(path.relative_to(folder) if folder and path.is_relative_to(folder) else path)


def wrong(result: Evaluation) -> Listing:
    pairs = _answered(result, "wrong")
    pairs.sort(key=lambda pair: pair[1].probabilities[pair[0].label])
    return Listing(
        f"Wrong answers: {len(pairs)}",
        "Those that gave the label the least chance come first. Check their labels too: a very "
        "sure mistake is often a wrong label, or another face in the photo.",
        ["Label", "Answer"],
        [(photo, [photo.label, _worded(answer)]) for photo, answer in pairs],
    )


def doubtful(result: Evaluation) -> Listing:
    pairs = [pair for pair in _answered(result, "right") if pair[1].uncertain]
    pairs.sort(key=lambda pair: pair[1].probability)
    return Listing(
        f"Right but doubtful: {len(pairs)}",
        f"Their probability is below {result.min_probability:g}. The least sure come first.",
        ["Answer"],
        [(photo, [_worded(answer)]) for photo, answer in pairs],
    )


def faceless(result: Evaluation) -> Listing:
    is_labelled = bool(result.accuracy.total)
    photos = [photo for photo in result.photos if photo.outcome == "no face"]
    return Listing(
        f"No face found: {len(photos)}",
        "Each counts as an error. " * is_labelled + "If their faces are small, lower --min-face.",
        ["Label"] * is_labelled,
        [(photo, [photo.label] * is_labelled) for photo in photos],
    )


def wrong_ages(result: Evaluation) -> Listing:
    found = [
        (photo, age, abs(age.years - truth))
        for photo in result.photos
        if photo.answer and (age := photo.answer.age) and (truth := photo.true_age) is not None
        if not age.low <= truth <= age.high
    ]
    found.sort(key=lambda one: -one[2])
    column = result.age.column if result.age else ""
    return Listing(
        f"Ages outside their interval: {len(found)}",
        "About one in five should be. Those furthest off come first.",
        ["Age", "Appears"],
        [
            (photo, [photo.columns[column], f"{age.years} ({age.low} to {age.high})"])
            for photo, age, _ in found
        ],
    )


def listings(result: Evaluation) -> list[Listing]:
    """Those that name any photo."""
    every = (listing(result) for listing in (wrong, doubtful, faceless, wrong_ages))
    return [listing for listing in every if listing.entries]


def _answered(result: Evaluation, outcome: str) -> list[tuple[PhotoResult, Answer]]:
    return [(one, one.answer) for one in result.photos if one.answer and one.outcome == outcome]


def _worded(answer: Answer) -> str:
    return f"{answer.label} {answer.probability:.3f}"
