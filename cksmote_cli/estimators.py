"""The two methods as scikit-learn style samplers. They run the same passes as the commands."""

import warnings
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
import pyarrow as pa
from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state

from cksmote_cli import api, frames
from cksmote_cli.errors import DataError
from cksmote_cli.execution.blas import guest_executor
from cksmote_cli.messages import quoted
from cksmote_cli.options.methods import CanopyOptions, KMeansOptions, MethodOptions
from cksmote_cli.options.roles import ROLE_OPTIONS
from cksmote_cli.options.settings import SamplerOptions, Settings
from cksmote_cli.pipeline.dataset import Dataset
from cksmote_cli.pipeline.plan import SamplingPlan
from cksmote_cli.report.build import class_reports, rule_reports, stray_notes
from cksmote_cli.tables.memory import table_in_memory
from cksmote_cli.tables.table import unique_names

# A warning points at the caller of `fit` or `fit_resample`.
_CALLER_STACK_LEVEL = 3

_SHARED_DOCUMENTATION = """\
    ratio : float, default=None
        Grow each class to this multiple of the largest. None means 1, unless `counts` is given.
    counts : mapping of class to int, default=None
        The final size of some classes. Without `ratio`, no other class grows.
    preset : {"paper"}, default=None
        Run the published algorithm, without safeguards.
    scale : bool, default=None
        Whether to standardise columns for distances. None means yes, except with `preset`.
    numeric : list of str, int or bool, default=None
        Columns to interpolate: by name, by position, or as a mask. Others are detected.
    categorical : list of str, int or bool, default=None
        Columns to compare rows by, and to copy from the parent row.
    id : list of str, int or bool, default=None
        Columns in which new rows get fresh ids.
    carry : list of str, int or bool, default=None
        Columns that are only copied from the parent row.
    rules : list of str, default=None
        Rules for new rows to obey, such as "total = a + b" or "paid <= loan". A column name that
        is not a plain word goes in backticks, as does the position of an array's column.
    no_rules : bool, default=False
        Do not search X for rules.
    random_state : int, RandomState or None, default=0
        The same integer gives the same rows, and the same as the command's `--seed`.
    n_jobs : int, default=None
        The number of threads. None or -1 means all the CPUs available.

    Attributes
    ----------
    n_features_in_ : int
        The number of columns of X.
    roles_ : dict of column to str
        The role of each column: "number", "category", "id" or "carry".
    rules_ : list of str
        The rules that the new rows obey, declared or found.
    report_ : list of ClassReport
        Each class's sizes, the settings used for it, and its clusters.
    """


@dataclass(kw_only=True, eq=False, repr=False)
class _Sampler(BaseEstimator, SamplerOptions):  # type: ignore[misc]
    """The parameters are the fields of the options that a subclass inherits."""

    _options_class: ClassVar[type[MethodOptions]]

    random_state: int | np.random.RandomState | None = 0
    n_jobs: int | None = None

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        if "_options_class" in vars(cls) and cls.__doc__:
            cls.__doc__ = f"{cls.__doc__.rstrip()}\n{_SHARED_DOCUMENTATION}"

    def fit(self, X: Any, y: Any) -> Self:
        """Run `fit_resample` for its attributes alone, and return the sampler."""
        self._resample(X, y)
        return self

    def fit_resample(self, X: Any, y: Any) -> tuple[Any, Any]:
        """Add rows to the small classes.

        Parameters
        ----------
        X : DataFrame or array of shape (n_rows, n_columns)
            The features, of any types. Cells may be missing.
        y : Series or array of shape (n_rows,)
            The classes. A row whose class is missing passes through and takes no part.

        Returns
        -------
        X_resampled, y_resampled
            The given rows and then the new ones, in the same containers and dtypes.
        """
        return self._resample(X, y)

    def _resample(self, X: Any, y: Any) -> tuple[Any, Any]:
        frame, labels = frames.as_frame(X), frames.as_series(y)
        if len(frame) != len(labels):
            raise DataError(f"X has {len(frame):,} rows and y has {len(labels):,}.")
        features = [column for _, column in frame.items()]
        label_cells, class_names = frames.as_class_names(labels)
        cells = pa.record_batch(
            [*map(frames.to_arrow, features), label_cells],
            names=unique_names([*map(str, frame.columns), "y"]),
        )
        settings = self._settings(list(frame.columns), class_names)
        options = self._options_class.from_values(vars(self))

        n_jobs = self.n_jobs if self.n_jobs and self.n_jobs > 0 else None
        with guest_executor(n_jobs) as executor:
            plan = api.fit(Dataset.open(table_in_memory(cells), executor), options, settings)
            new_cells, parents = api.make_new_rows(plan)
        for warning in _warnings(plan):
            warnings.warn(warning, stacklevel=_CALLER_STACK_LEVEL)

        roles = [column.role for column in plan.prepared.profile.columns]
        self.n_features_in_ = len(features)
        self.roles_ = dict(zip(frame.columns, map(str, roles[:-1]), strict=True))
        rules = rule_reports(plan.prepared.rules.rules, cells.schema.names)
        self.rules_ = [rule.description for rule in rules]
        self.report_ = class_reports(plan)
        *new_features, new_labels = (
            frames.extended(column, new, role, parents)
            for column, new, role in zip([*features, labels], new_cells.columns, roles, strict=True)
        )
        return frames.like(X, pd.concat(new_features, axis=1)), frames.like(
            y, new_labels.to_frame()
        )

    def _settings(self, columns: list[Any], class_names: dict[Any, str]) -> Settings:
        """Return the parameters as the pipeline takes them, with the label as the last column."""
        values = {each.name: getattr(self, each.name) for each in SamplerOptions.declared()}
        for name in ROLE_OPTIONS.values():
            values[name] = frames.column_positions(columns, values[name])
        values["counts"] = {
            class_names.get(label, str(label)): count
            for label, count in (self.counts or {}).items()
        }
        seed = self.random_state
        if not isinstance(seed, int | np.integer):
            seed = check_random_state(seed).randint(2**31)
        values.update(seed=int(seed), label=len(columns), exact_labels=True)
        return replace(Settings.from_values(values), labels_as_given=True)


@dataclass(kw_only=True, eq=False, repr=False)
class KMeansSMOTE(_Sampler, KMeansOptions):
    """Oversample with K-means SMOTE: interpolate between neighbours within k-means clusters.

    Parameters
    ----------
    clusters : int, default=None
        The number of k-means clusters. None chooses it from the size of the growing classes.
    threshold : float, default=None
        Keep a cluster if (class rows + 1) / (other rows + 1) reaches this. None chooses it from
        the same ratio for the whole table.
    density_exponent : float or "features", default=None
        How much sparse clusters are favoured. "features" is the published value.
    neighbors : int, default=None
        The number of nearest rows to pick a partner from. None means 5.
    """

    _options_class = KMeansOptions


@dataclass(kw_only=True, eq=False, repr=False)
class CKSMOTE(_Sampler, CanopyOptions):
    """Oversample with C-K-SMOTE: interpolate between each row and the centre of its cluster.

    Parameters
    ----------
    t1 : float, default=None
        A canopy's radius, in standard deviations. None means 1.5 times `t2`.
    t2 : float, default=None
        Rows this near a canopy start no other, so a smaller value gives more clusters. None
        chooses it from the class's rows.
    """

    _options_class = CanopyOptions


def _warnings(plan: SamplingPlan) -> list[str]:
    """Return the plan's warnings, and what a command's report would say about changed columns."""
    profile, given_ids = plan.prepared.profile, plan.prepared.settings.id or ()
    found = [*plan.warnings, *stray_notes(profile.columns, plan.assignment.cell_counts)]
    guessed_ids = [profile.columns[index].name for index in profile.ids if index not in given_ids]
    if guessed_ids and plan.class_plans:
        listed = ", ".join(map(quoted, guessed_ids))
        found.append(
            f"These columns were taken for ids and got fresh values: {listed}. "
            "Keep them out of training. Name them in id=[...] to confirm, or in numeric=[...]."
        )
    return found
