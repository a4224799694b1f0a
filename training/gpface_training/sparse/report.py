"""The sparse experiment as one self-contained HTML page, with a slider along the path."""

from pathlib import Path

from gpface.limits import NOTICE
from gpface_training.appearance.draw import mode_faces
from gpface_training.reporting import html
from gpface_training.reporting.table import Table
from gpface_training.sparse import figures
from gpface_training.sparse.classifier import SparsePathClassifier
from gpface_training.sparse.experiment import GUESSING, Experiment
from gpface_training.sparse.slider import slider
from gpface_training.sparse.study import Study

_PURPOSE = (
    "How few features of a face are enough to tell these labels apart, and what do they look "
    "like? The faces here are drawn by a model, but they can resemble the people in the photos."
)
_MEANINGS = {
    "Feature": "One way in which the faces vary, in shape and shade together. Feature 1 varies "
    "most. A classifier gives each feature a weight, and a sparse one leaves most at zero.",
    "Theta and the path": "Theta is the price of weight. When it is high no feature is worth "
    "using, and as it falls they come in one by one. The path is the classifier at every theta.",
    "Knot": "A theta at which the path bends, as when a feature comes in or goes out. Of the "
    "knots with the fewest training errors, the highest theta has few features, the lowest more.",
    "Prior": "A head start for some features. PCA priors favour those that vary most, LDA priors "
    "those that differ most between the labels, and equal priors none.",
    "Power": "The strength of that head start. At 0 the priors are equal.",
    "Training and test": "The photos are dealt into folds, and each fold is tested on classifiers "
    "that were trained on the others. Only the test error tells how new photos would fare.",
    "Decision": "One classifier's yes or no on whether a photo has its label. A photo is misnamed "
    "when the label with the highest score is not its own.",
}


def summary(study: Study) -> str:
    photos, features = study.parameters.shape
    landmarks = f"{len(study.appearance.mesh.reference)} landmarks"
    return (
        f"{photos} photos with {len(study.classes)} labels, in {len(study.folds)} folds in all. "
        f"The appearance model, {study.origin}, has {features} features and "
        f"{landmarks} ({'detected' if study.appearance.detected else 'from files'}). "
        f"Photos skipped: {len(study.skipped)}."
    )


def html_report(study: Study, result: Experiment, label: str, data: Path) -> str:
    """`label` chooses the classifier that Figures 1 to 3 and the slider follow."""
    is_label = study.labels == study.classes.index(label)
    fitted = SparsePathClassifier(theta=0).fit(study.parameters, is_label)
    first = figures.first_features(fitted.paths_[0], result.thetas)
    return html.page(
        "gpface sparse classifiers",
        html.paragraph(f"{_PURPOSE} {NOTICE}"),
        html.paragraph(f"{html.provenance(data)} {summary(study)}"),
        html.section("The words used here", "", html.definitions(_MEANINGS)),
        html.section(
            "Figure 1: the first features to come in",
            f"The classifier for {label} takes these up first. Each shows the mean face with two "
            "standard deviations less and more of the feature. Look for what changes: if it is "
            "the light or the pose, the classifier is leaning on how the photos were taken.",
            html.side_by_side(*(_drawn(study, feature) for feature in first)),
        ),
        slider(study, result, fitted, label),
        html.side_by_side(
            html.section(
                "Figure 4: errors against the priors",
                "Test errors over all labels. A line that dips to the right of 0 means that its "
                f"priors help. Guessing gets {result.errors[GUESSING][0]:.0f} wrong.",
                figures.priors_figure(result),
            ),
            html.section(
                "Figure 5: use of each feature",
                "Over all labels and folds, at the lowest theta. Features near the top are needed "
                "again and again. PCA priors should move use to the left.",
                figures.usage_figure(result),
            ),
        ),
        html.table(
            figures.errors_table(result),
            "The first three rows are there to be beaten: a guess, the label of the most similar "
            "photo, and a linear classifier that uses every feature. The others are sparse, "
            "and named by their priors, power and knot. Look for one that has about as few errors "
            "as the linear SVM, with far fewer features.",
        ),
        _skipped(study),
    )


def _drawn(study: Study, feature: int) -> str:
    captions = (f"Feature {feature + 1}\nless", "The mean", f"Feature {feature + 1}\nmore")
    return html.faces(*zip(mode_faces(study.appearance, feature), captions, strict=True))


def _skipped(study: Study) -> str:
    rows = [[str(photo.path), reason] for photo, reason in study.skipped]
    table = Table(f"Photos skipped: {len(rows)}", ["File", "Why"], rows)
    return html.table(table, "They count in none of the figures.") if rows else ""
