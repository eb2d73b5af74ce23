"""The sampler classes: their parameters, their attributes, and the steps of a fit."""

import warnings
from collections import Counter
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
import pyarrow as pa
from sklearn.base import BaseEstimator, OneToOneFeatureMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from cksmote_cli import api
from cksmote_cli.errors import CksmoteError
from cksmote_cli.estimators import parameters
from cksmote_cli.estimators.lazy_report import LazyReport
from cksmote_cli.estimators.provenance import Provenance
from cksmote_cli.execution.blas import guest_executor
from cksmote_cli.frames.container import Resampling
from cksmote_cli.frames.inputs import Inputs
from cksmote_cli.messages import quoted
from cksmote_cli.options.methods import CanopyOptions, KMeansOptions, MethodOptions
from cksmote_cli.options.roles import Role
from cksmote_cli.options.settings import SamplerOptions
from cksmote_cli.pipeline.dataset import Dataset
from cksmote_cli.pipeline.new_rows import NewRows
from cksmote_cli.pipeline.plan import SamplingPlan
from cksmote_cli.report.build import rule_reports, stray_notes
from cksmote_cli.report.model import ClassReport
from cksmote_cli.tables.memory import table_in_memory

# A warning points at the caller of `fit` or `fit_resample`.
_CALLER_STACK_LEVEL = 3

_SHARED_DOCUMENTATION = """\
    ratio : float, default=None
        Grow each class to this multiple of the largest. None means 1, unless `counts` is given.
    counts : mapping of class to int, default=None
        The final size of some classes. Without `ratio`, no other class grows.
    sampling_strategy : float, dict, str or callable, default="auto"
        imbalanced-learn's way to give `ratio` or `counts`, which "auto" leaves to them.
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
    random_state : int, RandomState, Generator or None, default=0
        The same integer gives the same rows, and the same as the command's `--seed`.
    n_jobs : int, default=None
        The number of threads. None or -1 means all the CPUs available.

    Attributes
    ----------
    n_features_in_ : int
        The number of columns of X.
    feature_names_in_ : ndarray of str
        The names of the columns of X, if they are all strings.
    sampling_strategy_ : dict of class to int
        The number of new rows of each class that grew.
    sample_indices_ : ndarray of int
        For each row of the result, its position in X, or that of its parent if it is new.
    provenance_ : DataFrame
        Each new row's position, class, seed row, partner row, cluster and gap.
    roles_ : dict of column to str
        The role of each column: "number", "category", "id" or "carry".
    rules_ : list of str
        The rules that the new rows obey, declared or found.
    report_ : list of ClassReport
        Each class's sizes, the settings used for it, and its clusters.
    """


@dataclass(kw_only=True, eq=False, repr=False)
class _Sampler(OneToOneFeatureMixin, BaseEstimator, SamplerOptions):  # type: ignore[misc]
    """The parameters are the fields of the options that a subclass inherits."""

    _options_class: ClassVar[type[MethodOptions]]
    # imbalanced-learn's ensembles read this.
    _sampling_type: ClassVar[str] = "over-sampling"

    sampling_strategy: Any = "auto"
    random_state: int | np.random.RandomState | np.random.Generator | None = 0
    n_jobs: int | None = None

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        if "_options_class" in vars(cls) and cls.__doc__:
            cls.__doc__ = f"{cls.__doc__.rstrip()}\n{_SHARED_DOCUMENTATION}"

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.estimator_type = "sampler"
        tags.target_tags.required = True
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    @property
    def provenance_(self) -> pd.DataFrame:
        check_is_fitted(self)
        return self._provenance.table()

    @property
    def report_(self) -> list[ClassReport]:
        check_is_fitted(self)
        return self._report.read()

    def fit(self, X: Any, y: Any) -> Self:
        """Run `fit_resample` for its attributes alone, and return the sampler."""
        self._fit(X, y)
        return self

    def fit_resample(self, X: Any, y: Any) -> tuple[Any, Any]:
        """Add rows to the small classes.

        Parameters
        ----------
        X : data frame or array of shape (n_rows, n_columns)
            The features, of any types, from NumPy, pandas, polars or Arrow. Cells may be missing.
        y : series or array of shape (n_rows,)
            The classes. A row whose class is missing passes through and takes no part.

        Returns
        -------
        X_resampled, y_resampled
            The given rows and then the new ones, in the same containers and dtypes.
        """
        inputs, resampling = self._fit(X, y)
        return inputs.resampled(resampling)

    def _fit(self, X: Any, y: Any) -> tuple[Inputs, Resampling]:
        """Make the new cells, set the attributes, and raise the warnings."""
        given, method = self.get_params(deep=False), self._options_class
        try:
            inputs = Inputs.of(X, y)
            settings = parameters.settings_of(given, inputs, y)
            options = parameters.method_options_of(given, method)
            with guest_executor(parameters.n_threads_of(self.n_jobs)) as executor:
                dataset = Dataset.open(table_in_memory(inputs.cells()), executor)
                plan = api.fit(dataset, options, settings)
                new_rows = NewRows.of(plan, plan.assignment.rows.cells)
                batches, n_repeats = _build(plan, new_rows)
                resampling = _resampling(plan, new_rows, batches)
        except CksmoteError as error:
            error.args = (parameters.in_python_words(str(error), given, method),)
            raise
        for warning in _warnings(plan):
            message = parameters.in_python_words(warning, given, method)
            warnings.warn(message, stacklevel=_CALLER_STACK_LEVEL)
        self._describe_columns(inputs.X.names, plan)
        self._describe_rows(inputs, plan, new_rows, resampling)
        self._report = LazyReport(plan, n_repeats)
        return inputs, resampling

    def _describe_columns(self, names: list[Any], plan: SamplingPlan) -> None:
        prepared = plan.prepared
        self.n_features_in_ = len(names)
        if all(isinstance(name, str) for name in names):
            self.feature_names_in_ = np.array(names, object)
        elif hasattr(self, "feature_names_in_"):
            del self.feature_names_in_
        roles = [str(column.role) for column in prepared.profile.columns[:-1]]
        self.roles_ = dict(zip(names, roles, strict=True))
        rules = rule_reports(prepared.rules.rules, prepared.dataset.table.schema.names)
        self.rules_ = [rule.description for rule in rules]

    def _describe_rows(
        self, inputs: Inputs, plan: SamplingPlan, new_rows: NewRows, resampling: Resampling
    ) -> None:
        labels = {name: label for label, name in inputs.class_names.items()}
        classes = {labels[growing.name]: growing for growing in new_rows.classes.values()}
        n_new_rows = plan.n_new_rows[list(new_rows.classes)].tolist()
        self.sampling_strategy_ = dict(zip(classes, n_new_rows, strict=True))
        self.sample_indices_ = resampling.sources
        self._provenance = Provenance(classes, new_rows.positions, resampling.n_kept)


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


def _build(plan: SamplingPlan, new_rows: NewRows) -> tuple[list[pa.RecordBatch], Counter[int]]:
    """Return the blocks of new rows, and by class how many of them repeat a real row."""
    built = plan.prepared.dataset.executor.map_here(new_rows.build, new_rows.blocks)
    batches, n_repeats = [], Counter[int]()
    for block, (cells, n_block_repeats) in zip(new_rows.blocks, built, strict=True):
        batches.append(cells)
        n_repeats[block.class_index] += n_block_repeats
    return batches, n_repeats


def _resampling(plan: SamplingPlan, new_rows: NewRows, batches: list[pa.RecordBatch]) -> Resampling:
    mapper = plan.prepared.dataset.executor.map_here
    columns = plan.prepared.profile.columns
    kept = np.arange(plan.prepared.sample.n_table_rows)
    return Resampling(
        sources=np.concatenate([kept, *mapper(new_rows.parent_positions, new_rows.blocks)]),
        n_kept=len(kept),
        new_rows=pa.Table.from_batches(batches, plan.assignment.rows.cells.schema),
        changed=frozenset(each.index for each in columns if each.role in (Role.NUMBER, Role.ID)),
    )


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
