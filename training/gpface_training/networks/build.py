"""Builds what ships from the training sets: the detector, the networks, the Gaussian process."""

from dataclasses import asdict, dataclass, replace
from pathlib import Path

import torch

from gpface.classifiers.process import ProcessClassifier
from gpface.detectors import builtin
from gpface.detectors.yunet_file import load_yunet
from gpface.finder import FaceFinder
from gpface.network import Network
from gpface.recipes import EncoderRecipe
from gpface.settings import Settings
from gpface.stored import save_model
from gpface_store.store import ModelStore, check_name
from gpface_training import framing
from gpface_training.data.photos import GENDERS
from gpface_training.gp.classifier import EPClassifier
from gpface_training.networks.corpus import Corpus
from gpface_training.networks.detector import train_detector
from gpface_training.networks.examples import write_average_faces
from gpface_training.networks.export import (
    ServedEncoder,
    detector_graph,
    encoder_graph,
    locator_graph,
)
from gpface_training.networks.false_alarms import mine_false_alarms
from gpface_training.networks.held_out import held_out_features
from gpface_training.networks.locator import LocatorNetwork, train_locator
from gpface_training.networks.projection import fit_projection
from gpface_training.networks.studio import Studio
from gpface_training.networks.towers import (
    Tower,
    View,
    context_tower,
    context_view,
    face_tower,
    face_view,
    train_tower,
)
from gpface_training.train import record_of

# Of the first stage, and of the second.
Steps = tuple[int, int]


@dataclass(frozen=True)
class Plan:
    detector_steps: int
    locator_steps: Steps
    face_steps: Steps
    context_steps: Steps
    rows_a_split: int | None = None


FULL = Plan(36_000, (12_000, 13_500), face_steps=(20_000, 7000), context_steps=(12_000, 7000))
TINY = Plan(20, (100, 20), face_steps=(3, 2), context_steps=(3, 2), rows_a_split=60)


def build_model(data: Path, work: Path, name: str, plan: Plan, settings: Settings) -> str:
    """The model goes into the store, and the detector and the example faces into `work`."""
    check_name(name)
    teacher = load_yunet(settings.detector_path, settings.cache)
    corpus = Corpus(data, teacher, work / "cache", plan.rows_a_split)
    work.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(0)
    finder = train_finder(corpus, plan, work)
    encoder = train_encoder(corpus, plan, work, finder)
    store = ModelStore(settings.store)
    store.promote(name, version := fit_and_save(corpus, plan, finder, encoder, store, name))
    write_average_faces(corpus, work)
    return version


def train_finder(corpus: Corpus, plan: Plan, work: Path) -> FaceFinder:
    """The locator first learns from YuNet's false alarms, then from our detector's and its own."""
    studios = studio, _ = Studio(corpus, "network"), Studio(corpus, "validation")
    graph = detector_graph(train_detector(*studios, plan.detector_steps, work / "detector.pt"))
    (work / builtin.FILE_NAME).write_bytes(graph)
    network, alarms, (first, second) = (
        LocatorNetwork(),
        studio.scenes.false_alarms,
        plan.locator_steps,
    )
    train_locator(network, *studios, alarms, first, work / "locator.pt", 0.004)
    half_trained = framing.new_locator(locator_graph(network))
    alarms = alarms + mine_false_alarms(graph, half_trained, studio.scenes.empty)
    train_locator(network, *studios, alarms, second, work / "locator-mined.pt", 0.002)
    return FaceFinder(builtin.Builtin(graph), framing.new_locator(locator_graph(network)))


def train_encoder(corpus: Corpus, plan: Plan, work: Path, finder: FaceFinder) -> Network:
    reframed = replace(corpus, finder=finder)

    def train(name: str, tower: Tower, view: View, portrait_share: float, steps: Steps) -> Tower:
        """First on the crops as they came, then more gently on our own locator's framing."""
        train_tower(tower, view, corpus, portrait_share, steps[0], work / f"{name}.pt", 0.005)
        last = work / f"{name}-reframed.pt"
        return train_tower(tower, view, reframed, portrait_share, steps[1], last, 0.0025)

    encoder = ServedEncoder(
        train("face", face_tower(), face_view, 0.12, plan.face_steps),
        train("context", context_tower(), context_view, 0.6, plan.context_steps),
    )
    encoder.projection = fit_projection(encoder, corpus)
    return Network(encoder_graph(encoder))


def fit_and_save(
    corpus: Corpus, plan: Plan, finder: FaceFinder, encoder: Network, store: ModelStore, name: str
) -> str:
    recipe = EncoderRecipe("encoder", finder.locator, framing.ENCODER, encoder)
    features, female = held_out_features(corpus, "classifier", finder, recipe)
    fitted = EPClassifier(n_inducing=256).fit(features, female)
    record = record_of(fitted) | {"faces": len(female), "networks": asdict(plan)}
    return save_model(store, name, recipe, ProcessClassifier(GENDERS, fitted.process_), record)
