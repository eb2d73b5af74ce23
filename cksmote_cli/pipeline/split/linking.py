"""Merge the groups that rows link, without ending in one giant group."""

import numpy as np
from numpy.typing import NDArray

from cksmote_cli.array_types import BoolArray
from cksmote_cli.pipeline.split.hashing import number_by_appearance

# A group number for each row. The numbers run from 0 without a gap.
Groups = NDArray[np.int32]

# Links may not chain groups into one with over this share of the rows and over this many times
# the rows of the largest group so far: no test set of a chosen size would be left.
_MAX_CHAIN_SHARE = 0.2
_MAX_CHAIN_GROWTH = 3
# Where only some links can be followed, many groups reach the limit, so it is lower.
_MAX_PARTIAL_SHARE = 0.05


def join_all(groups: Groups | None, links: Groups) -> Groups | None:
    """Merge the groups that share a value of `links`. Return None if one would grow too large."""
    if groups is None:
        return links
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    # The graph has a node for each group and each link, and each row is an edge between the two.
    n_groups = int(groups.max()) + 1
    n_nodes = n_groups + int(links.max()) + 1
    edges = coo_array((np.ones(len(groups), bool), (groups, n_groups + links)), (n_nodes, n_nodes))
    _, components = connected_components(edges, directed=False)
    joined = number_by_appearance(components[groups])
    max_size = max(_MAX_CHAIN_SHARE * len(groups), _MAX_CHAIN_GROWTH * np.bincount(groups).max())
    leaves_one_group = n_groups > 1 and joined.max() == 0
    return None if leaves_one_group or np.bincount(joined).max() > max_size else joined


def join_some(groups: Groups, links: Groups) -> Groups:
    """Merge the groups that share a value of `links`, for as long as they stay small."""
    from scipy.cluster.hierarchy import DisjointSet

    sizes = np.bincount(groups).tolist()
    max_size = _MAX_PARTIAL_SHARE * len(groups)
    first_groups = _group_of_first_row(groups, links)
    is_crossing = first_groups != groups
    merged = DisjointSet(range(len(sizes)))
    for pair in zip(first_groups[is_crossing].tolist(), groups[is_crossing].tolist(), strict=True):
        first, second = merged[pair[0]], merged[pair[1]]
        size = sizes[first] + sizes[second]
        if size <= max_size and merged.merge(first, second):
            sizes[merged[first]] = size
    roots = np.array([merged[group] for group in range(len(sizes))])
    return number_by_appearance(roots[groups])


def is_parted(groups: Groups, links: Groups) -> BoolArray:
    """Mark the rows whose value of `links` lies in more than one group."""
    return np.isin(links, links[_group_of_first_row(groups, links) != groups])


def _group_of_first_row(groups: Groups, links: Groups) -> Groups:
    """Return, for each row, the group of the first row that has its value of `links`."""
    return groups[np.unique(links, return_index=True)[1]][links]
