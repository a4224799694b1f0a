"""Builds the bundled model from the training sets: networks first, then the Gaussian process."""

from dataclasses import asdict, dataclass
from pathlib import Path

import torch

from gpface import windows
from gpface.detectors.loading import read_yunet
from gpface.locator import Locator
from gpface.network import Network
from gpface.pipeline import Pipeline
from gpface.recipes import EncoderRecipe
from gpface.settings import Settings
from model_store.store import ModelStore, check_name
from training.data.photos import GENDERS
from training.gp.classifier import EPClassifier
from training.networks import towers
from training.networks.corpus import Corpus
from training.networks.examples import write_average_faces
from training.networks.export import ServedEncoder, encoder_graph, locator_graph
from training.networks.held_out import held_out_features
from training.networks.locator import train_locator
from training.networks.projection import fit_projection
from training.train import record_of


@dataclass(frozen=True)
class Plan:
    locator_steps: int
    face_steps: int
    context_steps: int
    faces_a_split: int | None = None


FULL = Plan(locator_steps=20_000, face_steps=20_000, context_steps=12_000)
TINY = Plan(locator_steps=150, face_steps=4, context_steps=4, faces_a_split=60)


def build_model(data: Path, work: Path, name: str, plan: Plan, settings: Settings) -> str:
    check_name(name)
    corpus = Corpus(data, read_yunet(settings.detector_path), work / "cache", plan.faces_a_split)
    work.mkdir(parents=True, exist_ok=True)
    recipe = train_networks(corpus, plan, work)
    finder = Pipeline(settings).finder(recipe)
    features, female = held_out_features(corpus, "classifier", finder, recipe)
    classifier = EPClassifier().fit(features, female)

    record = record_of(classifier) | {"faces": len(female), "networks": asdict(plan)}
    store = ModelStore(settings.store)
    version = store.save(name, GENDERS, recipe, classifier.process_, record)
    store.promote(name, version)
    write_average_faces(corpus, work)
    return version


def train_networks(corpus: Corpus, plan: Plan, work: Path) -> EncoderRecipe:
    torch.manual_seed(0)
    locator = train_locator(corpus, plan.locator_steps, work / "locator.pt")
    face, context = towers.face_tower(), towers.context_tower()
    towers.train_tower(face, towers.face_view, corpus, 0.12, plan.face_steps, work / "face.pt")
    towers.train_tower(
        context, towers.context_view, corpus, 0.6, plan.context_steps, work / "context.pt"
    )
    encoder = ServedEncoder(face, context)
    encoder.projection = fit_projection(encoder, corpus)
    networks = Network(locator_graph(locator)), Network(encoder_graph(encoder))
    return EncoderRecipe("encoder", Locator(networks[0]), windows.ENCODER, networks[1])
