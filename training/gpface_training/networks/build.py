"""Builds the bundled model from the training sets: networks first, then the Gaussian process."""

from dataclasses import asdict, dataclass, replace
from pathlib import Path

import torch
from gpface_store.store import ModelStore, check_name

from gpface import windows
from gpface.detectors import Detector
from gpface.detectors.loading import read_yunet
from gpface.detectors.yunet import YuNet
from gpface.finder import FaceFinder
from gpface.locator import Locator
from gpface.network import Network
from gpface.recipes import EncoderRecipe
from gpface.settings import Settings
from gpface_training.data.photos import GENDERS
from gpface_training.gp.classifier import EPClassifier
from gpface_training.networks.corpus import Corpus
from gpface_training.networks.examples import write_average_faces
from gpface_training.networks.export import ServedEncoder, encoder_graph, locator_graph
from gpface_training.networks.held_out import held_out_features
from gpface_training.networks.locator import train_locator
from gpface_training.networks.projection import fit_projection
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

Steps = tuple[int, int]


@dataclass(frozen=True)
class Plan:
    locator_steps: int
    face_steps: Steps
    context_steps: Steps
    faces_a_split: int | None = None


FULL = Plan(locator_steps=20_000, face_steps=(20_000, 7000), context_steps=(12_000, 7000))
TINY = Plan(locator_steps=150, face_steps=(3, 2), context_steps=(3, 2), faces_a_split=60)


def build_model(data: Path, work: Path, name: str, plan: Plan, settings: Settings) -> str:
    check_name(name)
    corpus = Corpus(data, read_yunet(settings.detector_path), work / "cache", plan.faces_a_split)
    work.mkdir(parents=True, exist_ok=True)
    recipe = train_networks(corpus, plan, work, detector := YuNet(corpus.detector_graph))
    finder = FaceFinder(detector, recipe.locator)
    features, female = held_out_features(corpus, "classifier", finder, recipe)
    classifier = EPClassifier(n_inducing=256).fit(features, female)

    record = record_of(classifier) | {"faces": len(female), "networks": asdict(plan)}
    store = ModelStore(settings.store)
    version = store.save(name, GENDERS, recipe, classifier.process_, record)
    store.promote(name, version)
    write_average_faces(corpus, work)
    return version


def train_networks(corpus: Corpus, plan: Plan, work: Path, detector: Detector) -> EncoderRecipe:
    torch.manual_seed(0)
    locator = Locator(
        Network(locator_graph(train_locator(corpus, plan.locator_steps, work / "locator.pt")))
    )
    reframed = replace(corpus, finder=FaceFinder(detector, locator))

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
    return EncoderRecipe("encoder", locator, windows.ENCODER, Network(encoder_graph(encoder)))
