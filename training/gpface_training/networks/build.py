"""Builds what ships from the training sets: the networks, and the Gaussian processes."""

from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import torch

from gpface.accurate.source import load_backbone
from gpface.arrays import Floats
from gpface.classifiers.process import ProcessClassifier
from gpface.detectors import builtin
from gpface.detectors.yunet_file import load_yunet
from gpface.finder import FaceFinder
from gpface.network import Network
from gpface.recipes import EncoderRecipe
from gpface.settings import Settings
from gpface.stored import load_model, save_model
from gpface_store.store import ModelStore, check_name
from gpface_training import framing
from gpface_training.data.photos import GENDERS
from gpface_training.networks import detector, locator, towers, views
from gpface_training.networks.corpus import Corpus
from gpface_training.networks.distilled import MOST_TAUGHT, backbone_embeddings, components_of
from gpface_training.networks.examples import write_average_faces
from gpface_training.networks.export import (
    ServedEncoder,
    detector_graph,
    encoder_graph,
    locator_graph,
)
from gpface_training.networks.false_alarms import mine_false_alarms
from gpface_training.networks.hair import HairTower, train_hair_tower
from gpface_training.networks.held_out import held_out_faces
from gpface_training.networks.lessons import Lesson
from gpface_training.networks.opinions import first_opinion, second_opinion
from gpface_training.networks.projection import fit_attributes, fit_projection, usual_crops
from gpface_training.networks.prompts import attribute_directions, opinion_directions
from gpface_training.networks.quantise import quantised
from gpface_training.networks.studio import Studio
from gpface_training.networks.syllabus import Syllabus, both_sets, framed_by

# Of each stage.
Steps = tuple[int, ...]


@dataclass(frozen=True)
class Plan:
    detector_steps: int
    locator_steps: Steps
    face_steps: Steps
    context_steps: Steps
    hair_steps: int
    rows_a_split: int | None = None


FULL = Plan(
    36_000, (12_000, 13_500), (36_000, 37_000, 1500), (25_000, 26_000, 1900), hair_steps=5000
)
TINY = Plan(20, (100, 20), (3, 2, 1), (3, 2, 1), hair_steps=3, rows_a_split=40)


def build_model(data: Path, work: Path, name: str, plan: Plan, settings: Settings) -> str:
    """The model goes into the store; the detector, the blueprint and the examples into `work`."""
    check_name(name)
    yunet, backbone = load_yunet(settings.detector_path, settings.cache), load_backbone()
    corpus = Corpus(data, yunet, work / "cache", plan.rows_a_split)
    work.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(0)
    finder, hair = train_on_scenes(corpus, plan, work)
    taught = corpus.faces("portraits", "network")[:MOST_TAUGHT]
    embeddings = backbone_embeddings(backbone, taught, corpus.cache)
    face, context = train_towers(corpus, plan, work, finder, components_of(embeddings))
    trained = ServedEncoder(face, context, hair)
    attributes = fit_attributes(trained, taught, embeddings @ attribute_directions())
    encoder = served_encoder(trained, attributes, corpus)

    recipe = EncoderRecipe("encoder", finder.locator, framing.ENCODER, encoder)
    faces, store = held_out_faces(corpus, "classifier", finder), ModelStore(settings.store)
    process, record = first_opinion(recipe, faces)
    record["networks"] = asdict(plan)
    version = save_model(store, name, recipe, ProcessClassifier(GENDERS, process), record)
    store.promote(name, version)

    model = load_model(name, store=store.root)
    second_opinion(model, backbone, opinion_directions(), corpus).write(work / "shipped")
    write_average_faces(corpus, work)
    return version


def train_on_scenes(corpus: Corpus, plan: Plan, work: Path) -> tuple[FaceFinder, HairTower]:
    """The studios are large, and nothing later needs them."""
    studios = Studio(corpus, "network"), Studio(corpus, "validation")
    finder = train_finder(studios, plan, work)
    return finder, train_hair_tower(studios[0], corpus, plan.hair_steps, work / "hair.pt")


def train_finder(studios: tuple[Studio, Studio], plan: Plan, work: Path) -> FaceFinder:
    """The locator first learns from YuNet's false alarms, then from our detector's and its own."""
    studio = studios[0]
    proposer = detector.train_detector(*studios, plan.detector_steps, work / "detector.pt")
    graph = quantised(detector_graph(proposer), detector.usual_inputs(studio))
    (work / builtin.FILE_NAME).write_bytes(graph)

    judge, alarms = locator.LocatorNetwork(), studio.scenes.false_alarms
    first, second = plan.locator_steps
    locator.train_locator(judge, *studios, alarms, first, work / "locator.pt", 0.004)
    half_trained = framing.new_locator(locator_graph(judge))
    alarms = alarms + mine_false_alarms(graph, half_trained, studio.scenes.empty)
    locator.train_locator(judge, *studios, alarms, second, work / "locator-mined.pt", 0.002)
    trained = quantised(locator_graph(judge), locator.usual_inputs(studio))
    return FaceFinder(builtin.Builtin(graph), framing.new_locator(trained))


def train_towers(
    corpus: Corpus, plan: Plan, work: Path, finder: FaceFinder, components: Floats
) -> tuple[towers.Tower, towers.Tower]:
    """On the crops as they came, then on our own locator's framing, and last without morphs."""
    as_they_came = both_sets(corpus, "network")
    as_served = framed_by(finder, as_they_came)
    held_out = framed_by(finder, both_sets(corpus, "validation"))
    face, context = towers.face_tower(), towers.context_tower()
    for name, tower, view, portrait_share, steps in (
        ("face", face, views.face_view, 0.15, plan.face_steps),
        ("context", context, views.context_view, 0.55, plan.context_steps),
    ):
        first, later = (
            Syllabus(sets, view, portrait_share, components) for sets in (as_they_came, as_served)
        )
        lessons = {
            name: Lesson(first, rate=0.005),
            f"{name}-reframed": Lesson(later, rate=0.003, morphed=80),
            f"{name}-settled": Lesson(later, rate=0.0004),
        }
        for (stage, lesson), count in zip(lessons.items(), steps, strict=True):
            lesson.teach(tower, count, work / f"{stage}.pt", held_out)
    return face, context


def served_encoder(encoder: ServedEncoder, attributes: torch.Tensor, corpus: Corpus) -> Network:
    crops = usual_crops(corpus)
    encoder.projection = fit_projection(encoder, crops, attributes)
    return Network(quantised(encoder_graph(encoder), np.array_split(crops[:1024], 16)))
