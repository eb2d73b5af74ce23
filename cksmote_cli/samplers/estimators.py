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

from cksmote_cli.errors import DataError, UsageError, quoted
from cksmote_cli.pipeline.executor import Executor
from cksmote_cli.pipeline.memory import all_new_rows, in_memory
from cksmote_cli.pipeline.plan import Plan, make_plan
from cksmote_cli.pipeline.study import choose_label, study
from cksmote_cli.pipeline.summary import class_reports, stray_notes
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
        self._resample(X, y)
        return self

    def fit_resample(self, X: Any, y: Any) -> tuple[Any, Any]:
        """The rows of X and y followed by new ones, in the same containers and dtypes.

        Afterwards, `report_` describes each class and `roles_` each column.
        """
        return self._resample(X, y)

    def _resample(self, X: Any, y: Any) -> tuple[Any, Any]:
        frame, labels = frames.as_frame(X), frames.as_series(y)
        if len(frame) != len(labels):
            raise DataError(f"X has {len(frame):,} rows and y has {len(labels):,}.")
        # Classes go by name, so that 1 and "1" stay apart and 1 and 1.0 are one.
        codes, values = pd.factorize(labels)
        class_names = dict(zip(values, unique_names([str(value) for value in values]), strict=True))
        named = pa.array(class_names.values(), pa.string()).take(pa.array(codes, mask=codes < 0))
        features = [column for _, column in frame.items()]
        names = unique_names([*map(str, frame.columns), "y"])
        cells = pa.record_batch([*map(frames.to_arrow, features), named], names=names)
        settings = self._settings(list(frame.columns), class_names)
        jobs = self.n_jobs if self.n_jobs and self.n_jobs > 0 else None
        with Executor(jobs) as executor, _THREADS.limit(limits=1):
            dataset = in_memory(cells, executor)
            surveyed = survey(dataset, choose_label(dataset, settings), settings.seed)
            studied = study(dataset, surveyed, settings)
            plan = make_plan(dataset, studied, self._options(), settings)
            new, parents = all_new_rows(plan, executor)
        for warning in _warnings(plan, given_ids=_places(list(frame.columns), self.id)):
            warnings.warn(warning, stacklevel=3)  # at the caller of fit or fit_resample
        roles = [column.role for column in studied.columns]
        self.n_features_in_ = frame.shape[1]
        self.report_ = class_reports(plan)
        self.roles_ = dict(zip(frame.columns, map(str, roles), strict=False))
        *grown, label = map(
            partial(frames.extended, parents=parents), [*features, labels], new.columns, roles
        )
        return frames.like(X, pd.concat(grown, axis=1)), frames.like(y, label.to_frame())

    def _settings(self, columns: list[Any], class_names: dict[Any, str]) -> Settings:
        if self.preset not in (None, "paper"):
            raise UsageError(f"preset must be 'paper' or None, not {self.preset!r}.")
        given = {
            Role.NUMBER: self.numeric,
            Role.CATEGORY: self.categorical,
            Role.ID: self.id,
            Role.CARRY: self.carry,
        }
        pinned = tuple(
            (at, role) for role, names in given.items() for at in _places(columns, names)
        )
        counts = {class_names.get(name, str(name)): n for name, n in (self.counts or {}).items()}
        seed = self.random_state
        if not isinstance(seed, int | np.integer):
            seed = check_random_state(seed).randint(2**31)
        return Settings(
            columns=ColumnOptions(
                len(columns), exact_labels=True, pinned=pinned, labels_as_given=True
            ),
            targets=Targets(_unless_auto(self.ratio), counts),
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
        return KMeansOptions(
            *map(
                _unless_auto, (self.clusters, self.threshold, self.density_exponent, self.neighbors)
            )
        )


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
        return CanopyOptions(_unless_auto(self.t1), _unless_auto(self.t2))


def _warnings(plan: Plan, given_ids: list[int]) -> list[str]:
    """Return the plan's warnings, and what a command's report would say about changed columns."""
    columns = plan.study.columns
    found = plan.warnings + stray_notes(plan.study, plan.assignment.facts)
    guessed_ids = [quoted(columns[at].name) for at in plan.study.ids if at not in given_ids]
    if guessed_ids and plan.growths:
        found.append(
            f"These columns were taken for ids and got fresh values: {', '.join(guessed_ids)}. "
            "Keep them out of training. Name them in id=[...] to confirm, or in numeric=[...]."
        )
    return found


def _keep_parameters(sampler: _Sampler, given: dict[str, Any]) -> None:
    """scikit-learn reads parameters from the signature, and expects an attribute for each."""
    for name in given.keys() - {"self"}:
        setattr(sampler, name, given[name])


def _unless_auto(value: Any) -> Any:
    return None if isinstance(value, str) and value == "auto" else value


def _places(columns: list[Any], given: Columns) -> list[int]:
    """The indices of columns that are given by name, by position or as a mask."""
    wanted = [] if given is None else [given] if np.isscalar(given) else list(given)
    if wanted and all(isinstance(name, bool | np.bool_) for name in wanted):
        wanted = [name for name, is_wanted in zip(columns, wanted, strict=True) if is_wanted]
    positions: list[Any] = list(range(len(columns)))
    if unknown := [name for name in wanted if name not in columns and name not in positions]:
        raise UsageError(f"X has no column {unknown[0]!r}.")
    return [(columns if name in columns else positions).index(name) for name in wanted]
