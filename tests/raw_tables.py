"""Short ways into the table layer, for tests."""

from outskirts.io.arrow import concatenate
from outskirts.io.cells import texts_of
from outskirts.io.reader import Reader
from outskirts.io.reading import FileOptions, Reading
from outskirts.tables.fit_input import encoded_for_fit as encode

__all__ = ["as_texts", "encode", "read_table"]


def read_table(path, notes=None, **options):
    return concatenate(
        Reader(path, Reading(FileOptions(**options), [] if notes is None else notes))
    )


def as_texts(table):
    return {name: texts_of(cells) for name, cells in table.columns.items()}
