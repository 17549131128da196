"""Single Parquet files, as compoundry writes and reads them."""

from collections.abc import Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from compoundry.formats import storage
from compoundry.formats.errors import CompoundryError
from compoundry.formats.manifest import FORMAT_VERSION

# Small enough that looking up one word decodes little besides.
LOOKUP_ROW_GROUP = 65_536


def encode_parquet(table: pa.Table, *, sorted_by: str | None = None, **options: Any) -> pa.Buffer:
    """Dictionary columns come back as plain strings.

    A table in order of `sorted_by` gets the row groups and statistics that `read_parquet` needs
    for a quick look-up. `options` go to `pyarrow.parquet.ParquetWriter`.
    """
    sink = pa.BufferOutputStream()
    step = LOOKUP_ROW_GROUP if sorted_by else max(table.num_rows, 1)
    if sorted_by:
        # A dictionary column would repeat its whole dictionary in every row group.
        table = decoded(table)
    with pq.ParquetWriter(
        sink,
        table.schema,
        compression="zstd",
        store_schema=False,
        write_statistics=[sorted_by] if sorted_by else False,
        write_page_checksum=True,
        **options,
    ) as writer:
        writer.write_table(table, row_group_size=step)
        writer.add_key_value_metadata({"compoundry_format": str(FORMAT_VERSION)})
    return sink.getvalue()


def write_parquet(
    location: str, table: pa.Table, *, sorted_by: str | None = None, **options: Any
) -> None:
    storage.write_bytes(location, encode_parquet(table, sorted_by=sorted_by, **options))


def decoded(table: pa.Table) -> pa.Table:
    """The table with plain values in place of its dictionary columns."""
    fields = [
        field.with_type(field.type.value_type) if pa.types.is_dictionary(field.type) else field
        for field in table.schema
    ]
    return table.cast(pa.schema(fields))


def read_parquet(
    location: str,
    columns: Sequence[str] | None = None,
    *,
    dictionaries: Sequence[str] = (),
    where: tuple[str, Sequence[str]] | None = None,
) -> pa.Table:
    """Read `columns`, those named in `dictionaries` as dictionary arrays.

    `where` is a column and the values to keep; it must be among `columns`.
    """
    try:
        with storage.open_input(location) as stream:
            file = pq.ParquetFile(
                stream, read_dictionary=list(dictionaries), page_checksum_verification=True
            )
            groups = _groups_holding(file, *where) if where else range(file.num_row_groups)
            table = file.read_row_groups(groups, columns=columns, use_threads=False)
    except (OSError, pa.ArrowInvalid) as error:
        raise CompoundryError(
            f"Cannot read {location}: {error}. Restore the file, or delete it and run the "
            "command that made it again."
        ) from error
    if where:
        table = table.filter(pc.is_in(table[where[0]], pa.array(where[1], pa.string())))
    return table


def _groups_holding(file: pq.ParquetFile, column: str, values: Sequence[str]) -> list[int]:
    index = [leaf.path for leaf in file.schema].index(column)
    groups = []
    for group in range(file.num_row_groups):
        stats = file.metadata.row_group(group).column(index).statistics
        if stats is not None and stats.has_min_max:
            low, high = stats.min, stats.max
            if not any(low <= value <= high for value in values):
                continue
        groups.append(group)
    return groups
