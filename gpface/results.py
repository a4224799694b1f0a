"""The answers, as Python callers, the service and its client all see them."""

from pydantic import BaseModel, Field


class ModelId(BaseModel):
    name: str
    version: str


class Size(BaseModel):
    width: int
    height: int


class Box(BaseModel):
    """In pixels of the upright, full-size picture, and inside it."""

    x: int
    y: int
    width: int
    height: int


class Eyes(BaseModel):
    """[x, y] of each pupil. `left` is the picture's left."""

    left: tuple[float, float]
    right: tuple[float, float]


class Verdict(BaseModel):
    label: str = Field(description="How the face appears; not how the person identifies.")
    probability: float = Field(description="The probability of `label`.")
    uncertain: bool = Field(description="True when `probability` is below `min_probability`.")

    @staticmethod
    def of(label: str, probability: float, min_probability: float) -> "Verdict":
        return Verdict(
            label=label, probability=probability, uncertain=probability < min_probability
        )


class Place(BaseModel):
    box: Box
    eyes: Eyes


class Age(BaseModel):
    """How old the face appears. Four true ages in five lie from `low` to `high`."""

    years: int
    low: int
    high: int


class Pose(BaseModel):
    """In degrees. All are near zero for an upright face that looks at the camera."""

    yaw: int = Field(description="Positive when the nose points to the upright picture's right.")
    pitch: int = Field(description="Positive when the nose points up.")
    roll: int = Field(description="Positive when the head leans clockwise in the picture.")


class FaceResult(Verdict, Place):
    probabilities: dict[str, float] = Field(description="Of each class. They sum to one.")
    score: float = Field(
        description="sum alpha_i y_i c(x_i, x), or w x + b. Of two classes, its sign gives `label`."
    )
    variance: float | None = Field(description="Of `score`; null for a sparse classifier.")
    second_opinion: bool = Field(description="True when the model's large network was asked.")
    age: Age | None = Field(description="Null for a model that cannot give it.")
    pose: Pose
    also: dict[str, Verdict] = Field(description="The answer of each model named in `also`.")


class Answer(BaseModel):
    model: ModelId
    detector: str
    image: Size


class Classification(Answer):
    faces: list[FaceResult] = Field(description="Largest first; empty if there is no face.")


class Match(Place):
    label: str = Field(description="An enrolled person, or `unknown`.")
    score: float = Field(description="The best of the enrolled people's scores.")


class Identification(Answer):
    faces: list[Match]
    threshold: float = Field(description="A face whose score is below this is `unknown`.")


class Problem(BaseModel):
    """An error, as RFC 9457 describes. `code` is stable."""

    type: str = "about:blank"
    title: str
    status: int
    detail: str
    code: str


class Failure(BaseModel):
    error: Problem


class BatchResults(BaseModel):
    results: list[Classification | Failure] = Field(description="In the order of the files.")


class TrackedFace(FaceResult):
    track_id: int = Field(description="The same for as long as this person's visit lasts.")
    smoothed: Verdict = Field(description="The average over this track's recent frames.")


class Visit(Verdict):
    """One person's stay in view. Its answer is the average over its frames."""

    visit: int = Field(description="The `track_id` that its face had.")
    start: float = Field(description="When the face was first seen, in seconds.")
    end: float = Field(description="When the face was last seen, in seconds.")
    probabilities: dict[str, float] = Field(description="Of each class. They sum to one.")
    age: Age | None = Field(description="Null for a model that cannot give it.")
    facing_seconds: float = Field(description="How long the head was turned towards the camera.")


class Share(BaseModel):
    """From 0 to 1. The interval is for the audience that the faces were drawn from."""

    estimate: float
    low: float = Field(description="The lower end of a 95% interval.")
    high: float = Field(description="The upper end of a 95% interval.")

    def __str__(self) -> str:
        return f"{self.estimate:.1%} ({self.low:.1%} to {self.high:.1%})"


class VisitSummary(BaseModel):
    count: int = Field(description="Of visits so far, those that are still open included.")
    shares: dict[str, Share] = Field(description="Of each class; empty while there is no visit.")


class FrameResult(Classification):
    frame: int = Field(description="Which frame this answers, counting from 0.")
    time: float = Field(description="When the frame arrived, in seconds since the stream opened.")
    faces: list[TrackedFace]  # type: ignore[assignment]
    ended: list[Visit] = Field(description="The visits that have ended since the last result.")
    visits: VisitSummary


class FrameFailure(Failure):
    frame: int


class ModelSummary(ModelId):
    classifier: str = Field(description="gaussian_process, sparse or gallery.")
    classes: tuple[str, ...]
    features: str
    damaged: bool = Field(default=False, description="Its active version cannot be opened.")


class ModelList(BaseModel):
    models: list[ModelSummary]
    default: str = Field(description="The model that answers a request that names none.")
