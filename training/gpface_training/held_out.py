"""How a classifier does on photos that it was not trained on."""

from collections.abc import Callable, Iterator, Set
from dataclasses import dataclass
from typing import Any

import numpy as np

from gpface.arrays import Array, Floats
from gpface_training.data.extraction import Extraction
from gpface_training.data.folds import even_folds, people_of
from gpface_training.evaluation.measures import log_loss
from gpface_training.gp.classifier import EPClassifier
from gpface_training.gp.multiclass import fit_sharpness
from gpface_training.gp.rows import Rows
from gpface_training.gp.served import fit_processes

_FOLDS = 5
# An error is known well enough from this many photos, so a large set needs only one fold.
_ENOUGH_TESTED = 1000
# One side of the normal distribution, at 5%.
_BEYOND_CHANCE = 1.645


@dataclass(frozen=True)
class HeldOut:
    classes: tuple[str, ...]
    tested: Extraction
    probabilities: Floats
    # False if the folds could not keep people apart, or were not told who is who.
    other_people: bool

    @property
    def truth(self) -> Array:
        return self.tested.numbers(self.classes)

    @property
    def wrong(self) -> Array:
        wrong: Array = self.probabilities.argmax(1) != self.truth
        return wrong

    @property
    def error(self) -> float:
        return float(self.wrong.mean())

    @property
    def log_loss(self) -> float:
        return log_loss(self.probabilities[np.arange(len(self.probabilities)), self.truth])

    @property
    def commonest(self) -> str:
        return self.classes[np.bincount(self.truth).argmax()]

    @property
    def guessing_error(self) -> float:
        return float(np.mean(self.tested.labels != self.commonest))

    @property
    def mistakes(self) -> set[object]:
        return self._files(self.wrong)

    @property
    def beats_guessing(self) -> bool:
        guessed_wrongly = self._files(self.tested.labels != self.commonest)
        return not self.mistakes or clearly_fewer(self.mistakes, guessed_wrongly)

    @property
    def calibrating_power(self) -> float:
        """A process takes its photos for separate draws, which those of one person are not.

        Then it is too sure of new people or, if each was seen in every class, not sure enough.
        """
        people = people_of(self.tested.used)
        if not self.other_people or people.max() + 1 == len(people):
            return 1.0
        rows = Rows(self.tested.features, self.truth, np.ones(len(people)))
        return fit_sharpness(self.probabilities, rows)

    def record(self) -> dict[str, Any]:
        wrong, labels = self.wrong, self.tested.labels
        by_class = {name: wrong[labels == name] for name in self.classes}
        return {
            "held_out_error": self.error,
            "held_out_error_by_class": {n: float(w.mean()) for n, w in by_class.items() if len(w)},
            "guessing_error": self.guessing_error,
        }

    def _files(self, marked: Array) -> set[object]:
        return {self.tested.used[at].path for at in np.flatnonzero(marked)}


def clearly_fewer(mistakes: Set[object], others: Set[object]) -> bool:
    """McNemar's test, on the photos that only one of the two gets wrong."""
    wins, losses = len(others - mistakes), len(mistakes - others)
    return bool(wins - losses > _BEYOND_CHANCE * np.sqrt(wins + losses))


def cross_validate(
    found: Extraction,
    classes: tuple[str, ...],
    answer: Callable[[EPClassifier, Floats], Floats],
    learned_from: Callable[[Array], Floats] | None = None,
) -> Iterator[tuple[Extraction, Floats, bool]]:
    """After each fold: the photos tested so far, their answers, and if they showed other people.

    Each class needs two photos. Where one has a single person, photos are held out instead.
    """
    labels = found.numbers(classes)
    folds = even_folds(labels, people_of(found.used), _FOLDS)
    by_person = all(len(np.unique(labels[train])) == len(classes) for train, _ in folds)
    if not by_person:
        folds = even_folds(labels, np.arange(len(labels)), _FOLDS)
    tested, answers, other_people = [], [], by_person and found.names_people
    for train, test in folds:
        x = learned_from(train) if learned_from else found.features
        tested += test.tolist()
        answers.append(answer(fit_processes(x[train], labels[train], found.from_network), x[test]))
        yield found.subset(np.array(tested)), np.concatenate(answers), other_people
        if len(tested) >= _ENOUGH_TESTED:
            return


def held_out_processes(
    found: Extraction,
    classes: tuple[str, ...],
    learned_from: Callable[[Array], Floats] | None = None,
) -> HeldOut:
    """`learned_from` gives the features, if they are themselves fitted to the training rows."""
    *_, whole = cross_validate(found, classes, EPClassifier.predict_proba, learned_from)
    return HeldOut(classes, *whole)


def held_out_unless_behind(found: Extraction, rival: HeldOut) -> HeldOut | None:
    """Gives up after any fold that shows these features to be clearly worse than the rival's."""
    for so_far in cross_validate(found, rival.classes, EPClassifier.predict_proba):
        ours = HeldOut(rival.classes, *so_far)
        if clearly_fewer(rival.mistakes & {one.path for one in ours.tested.used}, ours.mistakes):
            return None
    return ours
