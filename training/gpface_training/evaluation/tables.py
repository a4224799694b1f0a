"""An evaluation as tables of text, which the terminal and the HTML report both show."""

from gpface_training.evaluation.ages import AgeError, age_column
from gpface_training.evaluation.evaluate import Evaluation
from gpface_training.evaluation.groups import MAX_GROUPS
from gpface_training.evaluation.measures import Rate
from gpface_training.reporting.table import Table

# With more classes than these, a column for each would not fit.
_MOST_CROSSED, _MOST_IN_A_GRID = 4, 8
_NAMED_CELLS = 3


def summary_table(result: Evaluation) -> Table:
    rates = {"Faces missed": result.missed}
    scores = {}
    if result.accuracy.total:
        commonest = _commonest_label(result)
        rates = {
            "Right (a missed face is an error)": result.accuracy,
            "Right, of the faces found": result.accuracy_on_found,
            f"Right by always answering {commonest[0]}": commonest[1],
            **rates,
            f"Not uncertain (probability {result.min_probability:g} or more)": result.confident,
            "Right, of those not uncertain": result.accuracy_when_confident,
        }
        scores = {"Log loss": result.log_loss, "Calibration error": result.calibration_error}
    if result.second_opinion:
        rates["Second opinion asked"] = result.second_opinion
    rows = [[name, percent(rate), count(rate)] for name, rate in rates.items()]
    rows += [[name, "-" if value is None else f"{value:.3f}", ""] for name, value in scores.items()]
    if result.age and (age := result.age.overall):
        inside = age.inside_interval
        rows += [
            ["Age: mean absolute error", f"{age.mean_absolute_error:.1f} years", str(inside.total)],
            ["Age: bias", f"{age.bias:+z.1f} years", str(inside.total)],
            ["Age: inside the 80% interval", percent(inside), count(inside)],
        ]
    title = f"Model {result.model} {result.version}, detector {result.detector}"
    return Table(title, ["Measure", "Value (95% interval)", "Photos"], rows)


def threshold_table(result: Evaluation) -> Table:
    rows = [
        [f"{one.min_probability:g}", counted(one.answered), counted(one.right)]
        for one in result.thresholds
    ]
    return Table("Choosing a threshold", ["Threshold", "Answered", "Right, of those"], rows)


def confusion_table(result: Evaluation) -> Table:
    counts = {label: list(answers.values()) for label, answers in result.confusion.items()}
    names = [*counts]
    if result.missed.count:
        names.append("No face")
        by_label = next(iter(result.groups.values()))
        for label, row in counts.items():
            row.append(by_label[label].error.total - sum(row) if label in by_label else 0)
    if len(counts) <= _MOST_IN_A_GRID:
        rows = [[label, *map(str, row)] for label, row in counts.items() if any(row)]
        return Table("Labels (rows) and answers (columns)", ["Label", *names], rows)
    pairs = [
        (row[at], label, name) for label, row in counts.items() for at, name in enumerate(names)
    ]
    rows = [[label, name, str(photos)] for photos, label, name in pairs if photos]
    return Table("Labels and answers", ["Label", "Answer", "Photos"], rows)


def crossed_classes(result: Evaluation, column: str) -> list[str]:
    """The first column is the label itself, which there is no sense in crossing with the label."""
    is_label = column == next(iter(result.groups))
    return [] if is_label or len(result.classes) > _MOST_CROSSED else list(result.confusion)


def worst_groups(result: Evaluation, column: str) -> list[str]:
    """Those with the highest error, unless all have the same."""
    errors = {value: group.error.rate or 0 for value, group in result.groups[column].items()}
    worst = [value for value, error in errors.items() if error == max(errors.values())]
    return worst if len(worst) < len(errors) else []


def group_table(result: Evaluation, column: str) -> Table:
    crossed, worst = crossed_classes(result, column), worst_groups(result, column)
    rows = [
        [value + " (worst)" * (value in worst), f"{percent(group.error)}, {count(group.error)}"]
        + [counted(group.error_by_label[label]) for label in crossed]
        for value, group in result.groups[column].items()
    ]
    return Table(f"Error by {column}", [column, "Wrong (95% interval)", *crossed], rows)


def age_table(column: str, groups: dict[str, AgeError]) -> Table:
    rows = [
        [value, f"{one.mean_absolute_error:.1f}", f"{one.bias:+z.1f}", counted(one.inside_interval)]
        for value, one in groups.items()
    ]
    return Table(f"Apparent age by {column}", [column, "Years off", "Bias", "Inside"], rows)


def notes(result: Evaluation) -> list[str]:
    left_out = (*result.unreadable_files.items(), *result.copied_files.items())
    return [
        *_age_notes(result),
        *(
            f"Column {column} has over {MAX_GROUPS} values, so it is not broken down."
            for column in result.ungrouped_columns
        ),
        *(f"Left out {path}: {reason}" for path, reason in left_out),
    ]


def percent(rate: Rate) -> str:
    if rate.rate is None or rate.low is None or rate.high is None:
        return "-"
    return f"{rate.rate:.1%} ({100 * rate.low:.1f}-{100 * rate.high:.1f})"


def count(rate: Rate) -> str:
    return f"{rate.count} of {rate.total}"


def counted(rate: Rate) -> str:
    return "-" if rate.rate is None else f"{rate.rate:.1%} ({count(rate)})"


def _commonest_label(result: Evaluation) -> tuple[str, Rate]:
    sizes = {name: one.error.total for name, one in next(iter(result.groups.values())).items()}
    label = max(sizes, key=sizes.__getitem__)
    return label, Rate.of([at < sizes[label] for at in range(result.accuracy.total)])


def _age_notes(result: Evaluation) -> list[str]:
    if (age := result.age) is None:
        unmeasured = age_column(result.photos[0].columns)
        return [f"Model {result.model} gives no age, so none is measured."] if unmeasured else []
    found = []
    if age.bands:
        found.append(
            f"Ages that are bands: {age.bands}. Each is measured at its middle, or, like 70+, at "
            "the age in it that is nearest to the apparent one."
        )
    if age.unreadable:
        named = [f"{cell!r} at {at}" for at, cell in list(age.unreadable.items())[:_NAMED_CELLS]]
        found.append(
            f"Ages that are neither years nor a band, and are not measured: {len(age.unreadable)}, "
            f"such as {'; '.join(named)}."
        )
    return found
