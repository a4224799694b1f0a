"""What `gpface train` and `gpface enrol` say of the model that they have made."""

from pathlib import Path
from typing import TYPE_CHECKING

from gpface_cli.output import FACES_NOTICE, complain, say

if TYPE_CHECKING:
    from gpface_training.held_out import HeldOut
    from gpface_training.keeping import Kept, Trained

_LINES = {
    "method": "Method: {}",
    "log_evidence": "Log evidence: {:.2f}",
    "features_in_use": "Features in use: {}",
    "share_of_new_photos": "Weight of these photos in the answer: {:.0%}",
    "error_before": "Error on them before extending: {:.1%}",
    "held_out_recognised": "Held-out photos recognised: {:.1%}",
}
_WITHOUT_FACES = ("encoder", "backbone")


def summarise(trained: "Trained", kept: "Kept", name: str, root: Path) -> None:
    record = trained.training
    counts = ", ".join(f"{count} {label}" for label, count in sorted(record["faces"].items()))
    used = sum(record["faces"].values())
    say(f"Faces used: {used} ({counts}). Files skipped: {record['skipped']}.")
    tried = record.get("errors_by_features", {})
    errors = f" (error in trials: {_percentages(tried)})" if len(tried) > 1 else ""
    say(f"Features: {trained.recipe.name}{errors}")
    for key in filter(record.__contains__, _LINES):
        say(_LINES[key].format(record[key]))
    if trained.held_out:
        _say_errors(trained.held_out)
    say(f"Stored {name} {kept.version} in {root}{'' if kept.active else ', not yet active'}.")

    promotion = f"gpface models promote {name} {kept.version}"
    if trained.no_better_than_guessing:
        anyway = "" if kept.active else f" To use it all the same, run: {promotion}"
        complain(f"This model is not clearly better than guessing. {_remedies(trained)}{anyway}")
    if kept.other_classes:
        complain(
            f"Callers of {name} expect {' or '.join(kept.other_classes)}. To give them this "
            f"model's classes instead, run: {promotion}"
        )
    if crop := trained.better_crop:
        complain(
            f"--features {crop} did clearly better, with an error of {tried[crop]:.1%} against "
            f"{tried[trained.recipe.name]:.1%}. It is never chosen unasked, because its model "
            "holds the faces themselves."
        )
    if trained.recipe.name not in _WITHOUT_FACES:
        complain(FACES_NOTICE)


def _say_errors(held_out: "HeldOut") -> None:
    say(
        f"Error on held-out {'people' if held_out.other_people else 'photos'}: "
        f"{held_out.error:.1%}, against {held_out.guessing_error:.1%} for always guessing "
        f"{held_out.commonest!r}."
    )
    say(f"Error by class: {_percentages(held_out.record()['held_out_error_by_class'])}")
    if held_out.tested.names_people and not held_out.other_people:
        say("A class has too few people to hold any out, so expect more errors on other people.")
    elif not held_out.other_people:
        say("If anyone is in several photos, this holds for others only with a person column.")


def _remedies(trained: "Trained") -> str:
    tried = trained.training.get("errors_by_features")
    steps = [f"train with --features {trained.better_crop}"] if trained.better_crop else []
    if tried is None:
        steps.append("train with --features auto")
    elif "backbone" not in tried:
        steps.append("run `gpface models fetch accurate` for richer features, and train again")
    steps += ["add photos of the classes with most errors", "check the labels"]
    return f"What to try: {'; '.join(steps)}."


def _percentages(shares: dict[str, float]) -> str:
    return ", ".join(f"{name} {share:.1%}" for name, share in shares.items())
