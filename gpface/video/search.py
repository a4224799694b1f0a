"""Searches a frame for new faces, but only when and where it has changed."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from gpface.arrays import Pixels
from gpface.finder import FaceFinder
from gpface.locator import Face
from gpface.picture import Picture
from gpface.shortlist import CLEAR_LOG_ODDS
from gpface.video.changes import Changes
from gpface.video.sighting import Sighting, is_among

# After a search that found nobody new, changes of the same kind are let be for this many seconds:
# those on and around the people in view, and those elsewhere.
_REST_NEARBY, _REST_ELSEWHERE = 0.6, 0.2
# A face on the edge of being found gets another chance this often, even if nothing changes.
_REFRESH = 1.8


@dataclass(frozen=True)
class Searches:
    """What the last search of the frame saw, and when the next is due."""

    thumbnail: Pixels
    refresh_at: float
    nearby_at: float = -math.inf
    elsewhere_at: float = -math.inf


def search(
    finder: FaceFinder,
    picture: Picture,
    thumbnail: Pixels,
    followed: Sequence[Sighting],
    last: Searches | None,
    now: float,
) -> tuple[list[Face], Searches]:
    """The faces that are not among `followed`. Without `last`, all of the frame is searched."""
    if not last:
        return _others(finder, picture, followed), Searches(thumbnail, now + _REFRESH)
    if now >= last.refresh_at:
        refreshed = Searches(thumbnail, now + _REFRESH, now + _REST_NEARBY, last.elsewhere_at)
        return _others(finder, picture, followed), refreshed
    changes = Changes.between(last.thumbnail, thumbnail, picture)
    if not changes:
        return [], last
    is_elsewhere = changes.lie_beyond(sighting.face.placement for sighting in followed)
    # With nobody to follow, nothing shows that this frame goes on from the last.
    if followed and now < (last.elsewhere_at if is_elsewhere else last.nearby_at):
        return [], last
    faces, last = _others(finder, picture, followed, changes), replace(last, thumbnail=thumbnail)
    if followed and not faces:
        elsewhere_at = now + _REST_ELSEWHERE if is_elsewhere else last.elsewhere_at
        last = replace(last, nearby_at=now + _REST_NEARBY, elsewhere_at=elsewhere_at)
    return faces, last


def _others(
    finder: FaceFinder,
    picture: Picture,
    followed: Sequence[Sighting],
    changes: Changes | None = None,
) -> list[Face]:
    proposals = [
        proposal
        for proposal in finder.propose(picture, finder.search_pixels(picture))
        if not is_among(proposal.placement, followed)
        and (changes is None or changes.reach(proposal.placement))
    ]
    # People's own movements stir up many faint proposals, which can wait for the next full search.
    least = CLEAR_LOG_ODDS if changes else -math.inf
    faces = [sighting.face for sighting in followed]
    if not followed:
        faces = finder.refine(picture, proposals)
    elif any(proposal.log_odds >= least for proposal in proposals):
        faces = finder.confirmed(picture, proposals, faces)
    if not changes:
        faces = finder.look_closer(picture, faces)
    return [face for face in faces if not is_among(face.placement, followed)]
