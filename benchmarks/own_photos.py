"""New attributes from a few photos: what `gpface train` gets right on other people.

DATA holds the unpacked sets. Features are cached, and nothing that is fitted here is kept.
"""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.timing import print_markdown
from gpface import load_model
from gpface.arrays import Array
from gpface.pipeline import Pipeline
from gpface.recipes import Recipe
from gpface_store import ModelStore
from gpface_training.choosing import best_of
from gpface_training.data.extraction import Extraction, extract
from gpface_training.data.folds import people_of
from gpface_training.data.photos import Photo, classes_of, read_photos
from gpface_training.data.recipes import bundled_recipe, choose_recipe
from gpface_training.gp.served import as_classifier, fit_processes
from gpface_training.held_out import HeldOut, held_out_processes

_ADULT, _ELDER = 18, 60


def draws(found: Extraction, size: int, count: int) -> Iterator[tuple[Extraction, Extraction]]:
    """So many photos to train on, and all those of the other people."""
    people = people_of(found.used)
    for seed in range(count):
        own = np.argsort(np.random.default_rng(seed).permutation(len(people))[people])[:size]
        yield found.subset(own), found.subset(np.flatnonzero(~np.isin(people, people[own])))


def measured(tested: Extraction, classes: tuple[str, ...], probabilities: Array) -> Array:
    result = HeldOut(classes, tested, probabilities, other_people=True)
    return np.array([1 - result.error, result.log_loss])


def cell(scores: Sequence[Array]) -> str:
    right, loss = np.mean(scores, 0)
    return f"{right:.1%}, {loss:.3f}"


def age_bands(folder: Path) -> list[Photo]:
    bands = np.array(["child", "adult", "elder"])
    return [
        replace(photo, label=str(bands[np.digitize(float(photo.label), [_ADULT, _ELDER])]))
        for photo in read_photos(folder, "age")
    ]


def row(photos: Sequence[Photo], size: int, count: int, recipes: Sequence[Recipe]) -> list[str]:
    """Guessing, then each recipe, and then `auto` if it has a choice. The first is a crop."""
    classes, pipeline = classes_of(photos), Pipeline()
    scores: dict[str, list[Array]] = {recipe.name: [] for recipe in recipes}
    trials: list[dict[str, HeldOut]] = [{} for _ in range(count)]
    for recipe in recipes:
        found = extract(photos, pipeline, recipe, cached=True)
        for tried, (own, rest) in zip(trials, draws(found, size, count), strict=True):
            fitted = fit_processes(own.features, own.numbers(classes), own.from_network)
            held_out = held_out_processes(own, classes)
            served = as_classifier(fitted, classes, held_out.calibrating_power)
            answers = served.predict(rest.features).probabilities
            scores[recipe.name].append(measured(rest, classes, answers))
            if recipe is not recipes[0]:
                tried[recipe.name] = held_out
    if len(trials[0]) > 1:
        scores["auto"] = [scores[best_of(tried)][at] for at, tried in enumerate(trials)]
    guessing = np.bincount(found.numbers(classes)).max() / len(found.used)
    return [f"{size}", f"{guessing:.1%}", *map(cell, scores.values())]


def main(data: Path, backbone: bool) -> None:
    recipes = [bundled_recipe("crop-b"), load_model().recipe]
    if backbone:
        recipes += filter(None, [choose_recipe(ModelStore(), "backbone", None)])
    smiles = read_photos(data / "london", "expression")
    rows = [
        ["Smiling or neutral", *row(smiles, 30, 10, recipes)],
        ["Smiling or neutral", *row(smiles, 120, 10, recipes)],
        ["Child, adult or elder", *row(age_bands(data / "ages"), 300, 5, recipes)],
    ]
    names = [f"`{recipe.name}`" for recipe in recipes] + ["`auto`"] * backbone
    print_markdown(["Classes", "Photos", "Guessing", *names], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--backbone", action="store_true", help="needs the model `accurate`")
    main(**vars(parser.parse_args()))
