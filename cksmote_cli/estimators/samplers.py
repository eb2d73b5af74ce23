"""The sampler classes: their parameters, their attributes, and the steps of a fit."""

import warnings
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, OneToOneFeatureMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from cksmote_cli.errors import CksmoteError
from cksmote_cli.estimators import parameters
from cksmote_cli.estimators.fitting import Fit, fit_inputs
from cksmote_cli.estimators.lazy_report import LazyReport
from cksmote_cli.estimators.provenance import Provenance
from cksmote_cli.frames.inputs import Inputs
from cksmote_cli.options.methods import CanopyOptions, KMeansOptions, MethodOptions
from cksmote_cli.options.settings import SamplerOptions
from cksmote_cli.pipeline.plan import PreparedTable
from cksmote_cli.report.build_table import rule_reports
from cksmote_cli.report.python import SamplerReport

# A warning points at the caller of `fit` or `fit_resample`.
_CALLER_STACK_LEVEL = 3

_SHARED_DOCUMENTATION = """\
    ratio : float or "auto", default=None
        Grow each class to this multiple of the largest. None means 1, or 0 with `counts`.
        "auto" chooses it by cross-validation.
    counts : mapping of class to int, default=None
        The final size of some classes. Without `ratio`, no other class grows.
    sampling_strategy : float, dict, str or callable, default="auto"
        imbalanced-learn's way to give `ratio` or `counts`, which "auto" leaves to them.
    shrink : float, default=None
        First thin the large classes to this many rows. Below 1, it is a share of the largest.
    weights : bool, default=False
        Set `sample_weight_`. `shrink` then prefers rows where the classes meet, so use them.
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
    ratio_ : float
        The ratio that was used, whether it was given, chosen or the default.
    sampling_strategy_ : dict of class to int
        The number of new rows of each class that grew.
    sample_indices_ : ndarray of int
        For each row of the result, its position in X, or that of its parent if it is new.
    sample_weight_ : ndarray of float
        With `weights`, one for each row of the result, so that a class weighs what it did in y.
    provenance_ : DataFrame
        Each new row's position, class, seed row, partner row, cluster and gap.
    roles_ : dict of column to str
        The role of each column: "number", "category", "id" or "carry".
    rules_ : list of str
        The rules that the new rows obey, declared or found.
    report_ : SamplerReport
        The command's report, which prints as text and shows as HTML in a notebook. It is also a
        list of each class's sizes, settings and clusters.
    """


@dataclass(kw_only=True, eq=False, repr=False)
class _Sampler(OneToOneFeatureMixin, BaseEstimator, SamplerOptions):  # type: ignore[misc]
    """The parameters are the fields of the options that a subclass inherits."""

    _options_class: ClassVar[type[MethodOptions]]
    # imbalanced-learn's ensembles read this.
    _sampling_type: ClassVar[str] = "over-sampling"

    sampling_strategy: Any = "auto"
    shrink: float | None = None
    weights: bool = False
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
    def report_(self) -> SamplerReport:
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
            The given rows, less any that `shrink` removes, and then the new ones. They have
            the containers, names and types of X and y.
        """
        return self._fit(X, y)

    def _fit(self, X: Any, y: Any) -> tuple[Any, Any]:
        """Resample, raise the warnings, and set the attributes."""
        given, method = self.get_params(deep=False), self._options_class
        reword = parameters.python_words(given, method)
        try:
            inputs = Inputs.of(X, y)
            settings = parameters.settings_of(given, inputs, y)
            options = parameters.method_options_of(given, method)
            n_threads = parameters.n_threads_of(self.n_jobs)
            fit = fit_inputs(inputs, options, settings, n_threads)
        except CksmoteError as error:
            error.args = (reword(str(error)),)
            raise
        for warning in fit.warnings:
            warnings.warn(reword(warning), stacklevel=_CALLER_STACK_LEVEL)

        # An earlier fit may have set these two, which not every fit has.
        for name in ("feature_names_in_", "sample_weight_"):
            self.__dict__.pop(name, None)
        self._describe_columns(inputs.X.names, fit.plan.prepared)
        self._describe_rows(inputs, fit)
        self._report = LazyReport(fit.plan, fit.n_repeats, reword)
        return fit.X, fit.y

    def _describe_columns(self, names: list[Any], prepared: PreparedTable) -> None:
        self.n_features_in_ = len(names)
        if all(isinstance(name, str) for name in names):
            self.feature_names_in_ = np.array(names, object)
        roles = [str(column.role) for column in prepared.profile.columns[:-1]]
        self.roles_ = dict(zip(names, roles, strict=True))
        rules = rule_reports(prepared.rules.rules, prepared.dataset.table.schema.names)
        self.rules_ = [rule.description for rule in rules]

    def _describe_rows(self, inputs: Inputs, fit: Fit) -> None:
        labels = {name: label for label, name in inputs.class_names.items()}
        classes = {labels[growing.name]: growing for growing in fit.new_rows.classes.values()}
        n_new_rows = fit.plan.n_new_rows[list(fit.new_rows.classes)].tolist()
        self.sampling_strategy_ = dict(zip(classes, n_new_rows, strict=True))
        self.ratio_ = fit.plan.prepared.settings.growth_ratio
        self.sample_indices_ = fit.sources
        if fit.weights is not None:
            self.sample_weight_ = fit.weights
        self._provenance = Provenance(classes, fit.new_rows.positions, fit.n_kept)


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
        The number of nearest rows to pick a partner from. None means 10.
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
