"""This engine and its peers, at their defaults. Each is imported only when it is asked for."""

import time
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

OURS, AUTOMATIC, CATBOOST, LIGHTGBM, XGBOOST, INTERPRET, T_BOOST = (
    "EBM Workbench",
    'With "auto"',
    "CatBoost",
    "LightGBM",
    "XGBoost",
    "InterpretML",
    "t-boost",
)


@dataclass(frozen=True)
class Rows:
    """`y` holds class positions or numbers. With an `exposure`, the objective is Poisson."""

    X: pd.DataFrame
    y: pd.Series
    classifying: bool
    exposure: pd.Series | None = None

    def take(self, positions: Any) -> "Rows":
        exposure = None if self.exposure is None else self.exposure.iloc[positions]
        return Rows(self.X.iloc[positions], self.y.iloc[positions], self.classifying, exposure)


def make(name: str, rows: Rows, threads: int) -> Any:
    kind = "Classifier" if rows.classifying else "Regressor"
    settings: dict[str, Any] = {"n_jobs": threads}
    if name == LIGHTGBM:
        import lightgbm

        learner, poisson = getattr(lightgbm, f"LGBM{kind}"), "poisson"
        settings["verbose"] = -1
    elif name == XGBOOST:
        import xgboost

        learner, poisson = getattr(xgboost, f"XGB{kind}"), "count:poisson"
        settings["enable_categorical"] = True
    elif name == CATBOOST:
        import catboost

        learner, poisson = getattr(catboost, f"CatBoost{kind}"), "Poisson"
        settings = {"thread_count": threads, "verbose": False, "allow_writing_files": False}
        settings["cat_features"] = list(rows.X.select_dtypes("category"))
    elif name == T_BOOST:
        import t_boost

        learner, poisson = getattr(t_boost, f"TBoost{kind}"), "poisson"
        settings["categorical_features"] = list(rows.X.select_dtypes("category"))
    else:
        if name == INTERPRET:
            from interpret import glassbox as module
        else:
            import ebm_engine as module
        learner, poisson = getattr(module, f"ExplainableBoosting{kind}"), "poisson_deviance"
    if name == AUTOMATIC:
        settings |= {"formulas": "auto"} | ({} if rows.classifying else {"objective": "auto"})
    if rows.exposure is not None:
        settings["objective"] = poisson
    return learner(**settings)


def _as_taken_by(name: str, X: pd.DataFrame) -> pd.DataFrame:
    """CatBoost takes a missing level only as a level of its own."""
    if name != CATBOOST:
        return X
    levels = X.select_dtypes("category")
    return X.assign(**{str(one): cells.astype(object).map(str) for one, cells in levels.items()})


def fit(name: str, rows: Rows, threads: int = 1) -> tuple[Any, float]:
    """The model, and the seconds that `fit` took on the clock."""
    model, extra = make(name, rows, threads), {}
    if rows.exposure is not None:
        keywords = {XGBOOST: "base_margin", T_BOOST: "offset", CATBOOST: "baseline"}
        extra[keywords.get(name, "init_score")] = _offset(name, rows)
    X, start = _as_taken_by(name, rows.X), time.perf_counter()
    model.fit(X, rows.y, **extra)
    seconds = time.perf_counter() - start
    model.base_rate = _base_rate(name, rows)
    return model, seconds


def _base_rate(name: str, rows: Rows) -> float:
    """Given an offset, the tree boosters fit no intercept, so they are handed the mean rate."""
    needs_it = rows.exposure is not None and name in (LIGHTGBM, XGBOOST, CATBOOST)
    return (
        float(rows.y.sum() / rows.exposure.sum()) if needs_it and rows.exposure is not None else 1.0
    )


def _offset(name: str, rows: Rows) -> Any:
    assert rows.exposure is not None
    return np.log(rows.exposure.to_numpy() * _base_rate(name, rows))


def loss(name: str, model: Any, rows: Rows) -> float:
    """Log loss, RMSE, or Poisson deviance."""
    from sklearn import metrics

    rows = replace(rows, X=_as_taken_by(name, rows.X))
    if rows.classifying:
        return float(metrics.log_loss(rows.y, model.predict_proba(rows.X), labels=model.classes_))
    if rows.exposure is None:
        return float(metrics.root_mean_squared_error(rows.y, model.predict(rows.X)))
    at_zero = {"base_margin": np.zeros(len(rows.X))} if name == XGBOOST else {}
    expected = model.predict(rows.X, **at_zero) * model.base_rate * rows.exposure
    return float(metrics.mean_poisson_deviance(rows.y, expected))


def warm_up(names: list[str]) -> None:
    """Load each library and its compiled code before anything is timed."""
    X = pd.DataFrame({"a": np.arange(60.0), "b": np.arange(60.0) % 7})
    for name in names:
        if name == OURS:
            from ebm_engine.training import warm_up as load_kernels

            load_kernels()
        elif name in (LIGHTGBM, XGBOOST):
            fit(name, Rows(X, X["a"], classifying=False))
