import gzip
import json

import pytest


@pytest.fixture
def edited(tmp_path):
    """`edited(log, change)` is an unzipped copy, after `change` has been given its records."""

    def edit(log, change):
        records = [json.loads(line) for line in gzip.decompress(log.read_bytes()).splitlines()]
        change(records)
        path = tmp_path / "edited.jsonl"
        path.write_text("".join(json.dumps(record) + "\n" for record in records))
        return path

    return edit
