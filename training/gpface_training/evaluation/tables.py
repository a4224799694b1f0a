"""An evaluation as tables of text, which the terminal and the HTML report both show."""

from gpface_training.evaluation.evaluate import Evaluation
from gpface_training.evaluation.groups import MAX_GROUPS
from gpface_training.evaluation.measures import Rate
from gpface_training.reporting.table import Table


def summary_table(result: Evaluation) -> Table:
    rates = {
        "Right (a missed face is an error)": result.accuracy,
        "Right, of the faces found": result.accuracy_on_found,
        "Faces missed": result.missed,
        f"Not uncertain (probability {result.min_probability:g} or more)": result.confident,
        "Right, of those not uncertain": result.accuracy_when_confident,
    }
    scores = {"Log loss": result.log_loss, "Calibration error": result.calibration_error}
    rows = [[name, _percent(rate), f"{rate.count} of {rate.total}"] for name, rate in rates.items()]
    rows += [[name, "-" if value is None else f"{value:.3f}", ""] for name, value in scores.items()]
    title = f"Model {result.model} {result.version}, detector {result.detector}"
    return Table(title, ["Measure", "Value (95% interval)", "Photos"], rows)


def group_table(result: Evaluation, column: str) -> Table:
    # The first column is the label itself, which there is no sense in crossing with the label.
    crossed = () if column == next(iter(result.groups)) else result.classes
    rows = [
        [value, str(group.error.total), _percent(group.error)]
        + [_percent(group.error_by_label[label]) for label in crossed]
        for value, group in result.groups[column].items()
    ]
    return Table(f"Error by {column}", [column, "Photos", "All", *crossed], rows)


def notes(result: Evaluation) -> list[str]:
    left_out = (*result.unreadable_files.items(), *result.copied_files.items())
    return [
        f"Column {column} has over {MAX_GROUPS} values, so it is not broken down."
        for column in result.ungrouped_columns
    ] + [f"Left out {path}: {reason}" for path, reason in left_out]


def _percent(rate: Rate) -> str:
    if rate.rate is None or rate.low is None or rate.high is None:
        return "-"
    return f"{rate.rate:.1%} ({100 * rate.low:.1f}-{100 * rate.high:.1f})"
