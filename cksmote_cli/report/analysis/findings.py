"""Sample each growing class's real and new rows, and say what they are like."""

from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from cksmote_cli.array_types import FloatArray, IntArray
from cksmote_cli.columns.column import Column
from cksmote_cli.core.distances import paired_distances
from cksmote_cli.core.neighbors import nearest_row
from cksmote_cli.options.rounding import to_significant_digits
from cksmote_cli.pipeline.new_rows import NewRows
from cksmote_cli.pipeline.plan import SamplingPlan
from cksmote_cli.pipeline.sample import TableSample
from cksmote_cli.pipeline.split.spacing import evenly_spaced
from cksmote_cli.randomness import Stream, generator
from cksmote_cli.report.analysis.bins import BinnedRows, can_be_binned
from cksmote_cli.report.analysis.identifiers import identifying_columns
from cksmote_cli.report.analysis.shifts import compare_columns
from cksmote_cli.report.analysis.traits import find_traits
from cksmote_cli.report.model import DETAILED_CLASSES, Comparison, Trait

# Each sample, of real, new or other rows, has up to this many rows. In a wide table, or with many
# classes, it has about this many cells over all classes, but never fewer rows than the minimum.
MAX_SAMPLE_ROWS = 2000
SAMPLE_CELLS = 80_000
MIN_SAMPLE_ROWS = 300
# A cluster is described from this many of its rows.
CLUSTER_ROWS = 40
# The distance to the nearest real row is a median over this many rows.
DISTANCE_ROWS = 100
# Every run compares the classes that grow most, and warns of them. A full report has all classes.
ALWAYS_COMPARED_CLASSES = 5
# Short of a full report, only this many kept clusters are described, and as many passed over.
BRIEF_CLUSTERS = 10
_DISTANCE_DIGITS = 2


@dataclass(frozen=True)
class ClassFindings:
    """What samples show of one growing class. `cluster_traits` go by the cluster's index."""

    traits: list[Trait] = field(default_factory=list)
    cluster_traits: dict[int, list[Trait]] = field(default_factory=dict)
    comparison: Comparison | None = None


def classes_by_growth(plan: SamplingPlan) -> list[int]:
    """Return the growing classes, those with the most new rows first."""
    return sorted(plan.class_plans, key=lambda class_index: -plan.n_new_rows[class_index])


def examine_classes(
    plan: SamplingPlan, *, in_full: bool, new_rows: NewRows | None
) -> dict[int, ClassFindings]:
    """Return findings by class: `in_full`, or those that a terminal and the warnings need."""
    prepared, profile = plan.prepared, plan.prepared.profile
    identifying = identifying_columns(
        profile.columns, prepared.sample.cells, prepared.grouping.columns
    )
    columns = [each for each in profile.columns if can_be_binned(each) and each not in identifying]
    classes = classes_by_growth(plan)[: None if in_full else ALWAYS_COMPARED_CLASSES]
    if not classes or not columns:
        return {}
    n_compared = min(len(plan.class_plans), ALWAYS_COMPARED_CLASSES)
    n_rows = min(max(SAMPLE_CELLS // (len(columns) * n_compared), MIN_SAMPLE_ROWS), MAX_SAMPLE_ROWS)
    examiner = _Examiner(plan, new_rows or NewRows.for_samples(plan), columns, n_rows, in_full)
    findings = plan.prepared.dataset.executor.map_here(examiner.examine, classes)
    return dict(zip(classes, findings, strict=True))


def sample_new_rows(
    plan: SamplingPlan, new_rows: NewRows, class_index: int, n_rows: int
) -> pa.RecordBatch:
    """Return up to `n_rows` of a class's new rows, drawn at random and in the output's order."""
    n_new_rows = int(plan.n_new_rows[class_index])
    rows = _random_rows(plan, class_index, n_new_rows, n_rows)
    return new_rows.build_some(class_index, rows)[0]


@dataclass(frozen=True)
class _Examiner:
    plan: SamplingPlan
    new_rows: NewRows
    columns: list[Column]
    n_rows: int
    in_full: bool

    def examine(self, class_index: int) -> ClassFindings:
        plan, class_rows = self.plan, self.new_rows.classes[class_index].rows
        interpolation = plan.class_plans[class_index].interpolation
        real = _random_rows(plan, class_index, len(class_rows), self.n_rows)
        members = interpolation.members()
        by_cluster = {each: members[each][:CLUSTER_ROWS] for each in self._described(class_index)}
        read = np.unique(np.concatenate([real, *by_cluster.values()]))
        batches = [
            plan.assignment.rows.cells.take(class_rows[read]),
            sample_new_rows(plan, self.new_rows, class_index, self.n_rows),
            _other_classes(plan.prepared.sample, class_index, self.n_rows),
        ]
        # From here on, rows are numbered through the three batches.
        stops = np.cumsum([len(batch) for batch in batches])
        _, new, other = np.split(np.arange(stops[-1]), stops[:-1])
        sampled = np.searchsorted(read, real)
        # The class has an equal say in the bins, or a rare one that lies apart would get only one.
        n_each = max(len(sampled), len(other))
        fit_rows = np.concatenate([np.resize(sampled, n_each), np.resize(other, n_each)])
        binned = BinnedRows.of(self.columns, batches, fit_rows)

        cluster_of_sampled = plan.class_plans[class_index].cluster[real]
        class_counts = binned.counts(sampled)
        cluster_traits = {}
        for cluster, rows in by_cluster.items():
            is_inside = cluster_of_sampled == cluster
            rest = sampled[~is_inside]
            rest_shares = (class_counts - binned.counts(sampled[is_inside])) / max(len(rest), 1)
            rows = np.searchsorted(read, rows)
            cluster_traits[cluster] = find_traits(binned, rows, rest, rest_shares)

        new_to_real, real_to_real = self._distances(class_rows, batches[1], real)
        comparison = Comparison(
            real_rows=len(sampled),
            new_rows=len(new),
            columns=compare_columns(binned, sampled, new, other, with_charts=self.in_full),
            new_to_real=new_to_real,
            real_to_real=real_to_real,
        )
        return ClassFindings(
            find_traits(binned, new, other, binned.shares(other)), cluster_traits, comparison
        )

    def _described(self, class_index: int) -> list[int]:
        """Return the clusters to describe, which all have rows of the class."""
        if not self.in_full and class_index not in classes_by_growth(self.plan)[:DETAILED_CLASSES]:
            return []
        class_plan = self.plan.class_plans[class_index]
        quotas, sizes = class_plan.interpolation.quotas, class_plan.interpolation.cluster_sizes
        is_kept = class_plan.is_kept
        limit = None if self.in_full else BRIEF_CLUSTERS
        kept = sorted(np.flatnonzero(is_kept).tolist(), key=lambda cluster: -quotas[cluster])
        passed_over = np.flatnonzero(~is_kept & (sizes > 0)).tolist()
        return kept[:limit] + sorted(passed_over, key=lambda cluster: -sizes[cluster])[:limit]

    def _distances(
        self, class_rows: IntArray, new_cells: pa.RecordBatch, real: IntArray
    ) -> tuple[float, float]:
        """Return how far the nearest real row of the class is from new rows, and real ones."""
        profile, points = self.plan.prepared.profile, self.plan.assignment.rows.points
        if len(class_rows) < len(points):
            points = points[class_rows]
        new_cells = new_cells.take(evenly_spaced(len(new_cells), DISTANCE_ROWS))
        new_points = profile.points_of(new_cells)
        own_rows = real[evenly_spaced(len(real), DISTANCE_ROWS)]
        return (
            _median_distance(points, new_points, own_rows=None),
            _median_distance(points, points[own_rows], own_rows),
        )


def _random_rows(plan: SamplingPlan, class_index: int, n_rows: int, max_rows: int) -> IntArray:
    """Return a rising sample of rows, which is the same for every method."""
    rng = generator(plan.prepared.settings.seed, Stream.REPORT, class_index)
    return np.sort(rng.choice(n_rows, min(n_rows, max_rows), replace=False))


def _median_distance(points: FloatArray, queries: FloatArray, own_rows: IntArray | None) -> float:
    distances = paired_distances(queries, points[nearest_row(points, queries, own_rows)])
    return to_significant_digits(float(np.median(distances)), _DISTANCE_DIGITS)


def _other_classes(sample: TableSample, class_index: int, n_rows: int) -> pa.RecordBatch:
    """Return rows of the other classes, each class in the share that it has in the table."""
    rows = np.flatnonzero(sample.row_classes != class_index)
    cumulative = np.cumsum(1 / sample.probabilities[sample.row_classes[rows]])
    targets = np.linspace(0, cumulative[-1], min(n_rows, len(rows)), endpoint=False)
    return sample.cells.take(rows[np.searchsorted(cumulative, targets, side="right")])
