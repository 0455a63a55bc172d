import stat

import pytest

from reportcard import InputError
from reportcard.errors import ReportcardError
from reportcard.store.database import FORMAT_VERSION, Store


def test_an_empty_folder_that_was_made_beforehand_becomes_private(store):
    store.folder.mkdir(mode=0o755)
    with store.transaction():
        assert stat.S_IMODE(store.folder.stat().st_mode) == 0o700


def test_a_turn_that_fails_changes_nothing_and_the_next_one_works(store):
    with pytest.raises(KeyError), store.transaction() as db:
        db.execute("UPDATE store_format SET version = 99")
        raise KeyError
    with store.transaction() as db:
        assert db.execute("FROM store_format").fetchall() == [(FORMAT_VERSION,)]


def test_a_newer_format_is_refused_and_left_unchanged(store):
    with store.transaction() as db:
        db.execute("UPDATE store_format SET version = version + 1")
    before = store.path.read_bytes()
    with pytest.raises(InputError, match="Upgrade reportcard"), store.transaction():
        pass
    assert store.path.read_bytes() == before


def test_work_that_needs_more_than_the_memory_limit_fails_once_and_is_then_done(store):
    with store.transaction() as db:
        db.execute("CREATE TABLE filling AS SELECT hash(i) FROM range(3_000_000) AS t(i)")
    frugal = Store(store.folder, memory_mb=20)

    def work():
        with frugal.transaction() as db:
            return db.execute("SELECT len(list(i)) FROM range(10_000_000) AS t(i)").fetchall()

    with pytest.raises(ReportcardError, match="Memory"):
        work()
    assert work() == [(10_000_000,)]
