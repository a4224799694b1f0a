"""Watches one video: a frame in, and out come its faces and the visits that have ended."""

import math
from collections.abc import Sequence

from gpface.decoding import EncodedPicture
from gpface.images import ImageLike
from gpface.model import Model
from gpface.options import ClassifyOptions
from gpface.pipeline import Pipeline
from gpface.results import FrameResult, Visit, VisitSummary
from gpface.stopwatch import Stopwatch
from gpface.video.audience import Audience
from gpface.video.scene import Scene, next_scene
from gpface.video.track import PATIENCE
from gpface.video.tracker import Tracker

# Frames that come faster than this are given as much attention as if they did not.
_SHORTEST_FRAME = 1 / 30


class Watcher:
    """For one thread at a time. Times are in seconds, and never go back."""

    def __init__(self, pipeline: Pipeline, options: ClassifyOptions | None = None) -> None:
        self._pipeline, self._options = pipeline, options or ClassifyOptions()
        self._tracker = Tracker(self._options.min_probability)
        self._audience: Audience | None = None
        self._scene: Scene | None = None
        self._ended: list[Visit] = []
        # When the last frame was, on the video's clock and on the one that spaces out our work.
        self._seen_at = self._worked_at = 0.0

    def see(
        self,
        models: Sequence[Model],
        image: ImageLike | EncodedPicture,
        number: int,
        time: float,
        stopwatch: Stopwatch | None = None,
    ) -> FrameResult:
        """The first model answers, and the rest are `also`. An array is BGR, as OpenCV's are.

        A frame that raises an error has changed nothing, and may be given again.
        """
        self.wait_until(time)
        clock = self._worked_at + max(time - self._seen_at, _SHORTEST_FRAME)
        picture, self._scene = next_scene(
            self._pipeline,
            models,
            image,
            self._options,
            self._scene,
            clock,
            stopwatch or Stopwatch(),
        )
        self._seen_at, self._worked_at = time, clock
        if not self._audience or self._audience.classes != models[0].classes:
            # A model of other classes has taken over, and its answers cannot be added to the old.
            self._expire(math.inf)
            self._audience = Audience(models[0])
        return FrameResult(
            **self._pipeline.about(models[0], picture),
            frame=number,
            time=round(time, 3),
            faces=self._tracker.update(self._scene.sightings, time),
            ended=self.take_ended(),
            visits=self.summary(),
        )

    def wait_until(self, time: float) -> None:
        """Lets time pass without a frame."""
        self._expire(time)
        if time - self._seen_at >= PATIENCE:
            self._scene = None

    def end_visits(self) -> None:
        """Ends every visit, and forgets all that was seen."""
        self.wait_until(math.inf)

    def take_ended(self) -> list[Visit]:
        """The visits that have ended and are in no result yet."""
        ended, self._ended = self._ended, []
        return ended

    def open_spans(self) -> list[tuple[float, float]]:
        """When each open visit began, and when its face was last seen."""
        return [(track.start, track.end) for track in self._tracker.open_visits]

    def summary(self) -> VisitSummary:
        if not self._audience:
            return VisitSummary(count=0, shares={})
        return self._audience.summary(self._tracker.open_visits, self._seen_at)

    def _expire(self, time: float) -> None:
        if self._audience:
            for visit in self._tracker.expire(time):
                self._audience.add(visit)
                self._ended.append(visit)
