"""Names for Arrow's classes, which are generic to a type checker but not at run time."""

from typing import TYPE_CHECKING, Any, TypeAlias

import pyarrow as pa

if TYPE_CHECKING:
    Array: TypeAlias = pa.Array[Any]
    ChunkedArray: TypeAlias = pa.ChunkedArray[Any]
    Field: TypeAlias = pa.Field[Any]
else:
    Array, ChunkedArray, Field = pa.Array, pa.ChunkedArray, pa.Field
