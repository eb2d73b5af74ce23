"""The two methods as scikit-learn style samplers. They run the same passes as the commands."""

import warnings
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
import pyarrow as pa
from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state
from threadpoolctl import ThreadpoolController

from cksmote_cli.errors import DataError, UsageError
from cksmote_cli.pipeline.executor import Executor
from cksmote_cli.pipeline.memory import all_new_rows, in_memory
from cksmote_cli.pipeline.plan import make_plan
from cksmote_cli.pipeline.study import choose_label, study
from cksmote_cli.pipeline.summary import class_reports
from cksmote_cli.pipeline.survey import survey
from cksmote_cli.samplers import frames
from cksmote_cli.settings import (
    CanopyOptions,
    ColumnOptions,
    KMeansOptions,
    MethodOptions,
    Role,
    Settings,
    Targets,
)
from cksmote_cli.tables.table import unique_names

Columns = Sequence[str | int] | None
_THREADS = ThreadpoolController()


class _Sampler(BaseEstimator):  # type: ignore[misc]
    ratio: float | None
    counts: Mapping[Any, int] | None
    preset: Literal["paper"] | None
    scale: bool | None
    numeric: Columns
    categorical: Columns
    id: Columns
    carry: Columns
    random_state: Any
    n_jobs: int | None

    def _options(self) -> MethodOptions:
        raise NotImplementedError

    def fit(self, X: Any, y: Any) -> Self:
        self.fit_resample(X, y)
        return self

    def fit_resample(self, X: Any, y: Any) -> tuple[Any, Any]:
        """The rows of X and y followed by new ones, in the same containers and dtypes.

        Afterwards, `report_` describes each class and `roles_` each column.
        """
        frame, labels = frames.as_frame(X), frames.as_series(y)
        if len(frame) != len(labels):
            raise DataError(f"X has {len(frame):,} rows and y has {len(labels):,}.")
        columns = [column for _, column in frame.items()] + [labels]
        names = unique_names([*map(str, frame.columns), "y"])
        cells = pa.record_batch(list(map(frames.to_arrow, columns)), names=names)
        settings = self._settings(list(frame.columns))
        jobs = self.n_jobs if self.n_jobs and self.n_jobs > 0 else None
        with Executor(jobs) as executor, _THREADS.limit(limits=1):
            dataset = in_memory(cells, executor)
            surveyed = survey(dataset, choose_label(dataset, settings), settings.seed)
            studied = study(dataset, surveyed, settings)
            plan = make_plan(dataset, studied, self._options(), settings)
            new, parents = all_new_rows(plan, executor)
        for warning in plan.warnings:
            warnings.warn(warning, stacklevel=2)
        roles = [column.role for column in studied.columns]
        self.n_features_in_ = frame.shape[1]
        self.report_ = class_reports(plan)
        self.roles_ = dict(zip(frame.columns, map(str, roles), strict=False))
        *features, label = map(
            partial(frames.extended, parents=parents), columns, new.columns, roles
        )
        return frames.like(X, pd.concat(features, axis=1)), frames.like(y, label.to_frame())

    def _settings(self, columns: list[Any]) -> Settings:
        if self.preset not in (None, "paper"):
            raise UsageError(f"preset must be 'paper' or None, not {self.preset!r}.")
        given = {
            Role.NUMBER: self.numeric,
            Role.CATEGORY: self.categorical,
            Role.ID: self.id,
            Role.CARRY: self.carry,
        }
        pinned = tuple(
            (_place(columns, name), role)
            for role, names in given.items()
            for name in ([] if names is None else names)
        )
        seed = self.random_state
        if not isinstance(seed, int | np.integer):
            seed = check_random_state(seed).randint(2**31)
        return Settings(
            columns=ColumnOptions(f"column{len(columns) + 1}", exact_labels=True, pinned=pinned),
            targets=Targets(self.ratio, {str(name): n for name, n in (self.counts or {}).items()}),
            paper=self.preset == "paper",
            scale=self.scale,
            seed=int(seed),
        )


class KMeansSMOTE(_Sampler):
    """K-means SMOTE. Each parameter means what the `kmeans-smote` option of its name does.

    `counts` maps classes to final sizes, and columns are given by name or position.
    """

    def __init__(
        self,
        *,
        ratio: float | None = None,
        counts: Mapping[Any, int] | None = None,
        clusters: int | None = None,
        threshold: float | None = None,
        density_exponent: float | Literal["features"] | None = None,
        neighbors: int | None = None,
        preset: Literal["paper"] | None = None,
        scale: bool | None = None,
        numeric: Columns = None,
        categorical: Columns = None,
        id: Columns = None,
        carry: Columns = None,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        _keep_parameters(self, locals())

    def _options(self) -> KMeansOptions:
        return KMeansOptions(self.clusters, self.threshold, self.density_exponent, self.neighbors)


class CKSMOTE(_Sampler):
    """C-K-SMOTE. Each parameter means what the `ck-smote` option of its name does.

    `counts` maps classes to final sizes, and columns are given by name or position.
    """

    def __init__(
        self,
        *,
        ratio: float | None = None,
        counts: Mapping[Any, int] | None = None,
        t1: float | None = None,
        t2: float | None = None,
        preset: Literal["paper"] | None = None,
        scale: bool | None = None,
        numeric: Columns = None,
        categorical: Columns = None,
        id: Columns = None,
        carry: Columns = None,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        _keep_parameters(self, locals())

    def _options(self) -> CanopyOptions:
        return CanopyOptions(self.t1, self.t2)


def _keep_parameters(sampler: _Sampler, given: dict[str, Any]) -> None:
    """scikit-learn reads parameters from the signature, and expects an attribute for each."""
    for name in given.keys() - {"self"}:
        setattr(sampler, name, given[name])


def _place(columns: list[Any], name: str | int) -> str:
    if name in columns:
        return f"column{columns.index(name) + 1}"
    return f"column{name + 1}" if isinstance(name, int | np.integer) else name
