"""The default EPClassifier on scikit-learn's bundled data, unscaled, beside two tuned rivals."""

from functools import partial
from typing import Any

from sklearn import datasets
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import GridSearchCV, RepeatedStratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from benchmarks.timing import print_markdown
from gpface.arrays import Array, Floats
from gpface_training import EPClassifier

_GRID = {"svc__C": [0.1, 1, 10, 100], "svc__gamma": [0.001, 0.01, 0.1, 1]}
# Small sets are cut into five folds again, until about this many rows have been tested.
_TESTED = 1500


def _cell(model: Any, x: Floats, y: Array) -> str:
    folds = RepeatedStratifiedKFold(n_splits=5, n_repeats=-(-_TESTED // len(y)), random_state=0)
    right, loss, tested = 0.0, 0.0, 0
    for train, test in folds.split(x, y):
        model.fit(x[train], y[train])
        right, tested = right + (model.predict(x[test]) == y[test]).sum(), tested + len(test)
        if hasattr(model, "predict_proba"):
            loss += log_loss(y[test], model.predict_proba(x[test]), normalize=False)
    return f"{right / tested:.1%}" + (f", {loss / tested:.3f}" if loss else "")


def main() -> None:
    scaled = partial(make_pipeline, StandardScaler())
    models = (
        EPClassifier(),
        scaled(LogisticRegression(max_iter=1000)),
        GridSearchCV(scaled(SVC()), _GRID, cv=3),
    )
    rows = []
    for name in ("iris", "wine", "breast_cancer", "digits"):
        x, y = getattr(datasets, f"load_{name}")(return_X_y=True)
        rows.append([name, *(_cell(model, x, y) for model in models)])
    print_markdown(["Set", "gpface: right, log loss", "Logistic regression", "RBF SVM"], rows)


if __name__ == "__main__":
    threadpool_limits(1)
    main()
