import pytest

from raw_tables import read_table


@pytest.fixture
def read(tmp_path):
    """Reads a file of this content, or the one that is there already."""

    def read(content, name="table.csv", notes=None, **options):
        if content is not None:
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(tmp_path / name, notes, **options)

    return read
