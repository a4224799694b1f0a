"""A picture counts once, however many files or rows hold it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from gpface_training.data.photos import Photo


def copies_among(photos: Sequence[Photo], digests: Mapping[int, str]) -> dict[int, str]:
    """The places of the photos to leave out, and why: later copies, or all if labels differ."""
    places = defaultdict(list)
    for at, digest in sorted(digests.items()):
        places[digest].append(at)
    reasons: dict[int, str] = {}
    for same in places.values():
        by_label = {photos[at].label: photos[at] for at in reversed(same)}
        if len(by_label) == 1:
            reasons |= dict.fromkeys(same[1:], f"It is a copy of {photos[same[0]].path}.")
        else:
            labels = (f"{label!r} at {photo.origin}" for label, photo in sorted(by_label.items()))
            reasons |= dict.fromkeys(same, f"The same picture is labelled {' and '.join(labels)}.")
    return reasons
