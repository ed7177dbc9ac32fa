"""The SQLite file that keeps finished jobs, and guards the results file."""

import hashlib
import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from arfflin.common.errors import ArfflinError, note
from arfflin.common.files import atomic_write
from arfflin.common.paths import JOURNAL_ID, require_writable
from arfflin.experiment.plan import Job, journal_path
from arfflin.experiment.worker import Outcome

VERSION = 1
APPLICATION_ID = int.from_bytes(JOURNAL_ID)
_SCHEMA = f"""
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    BEGIN EXCLUSIVE;
    CREATE TABLE IF NOT EXISTS jobs (key TEXT PRIMARY KEY, job TEXT, rows TEXT, failure TEXT);
    CREATE TABLE IF NOT EXISTS checksums (key TEXT PRIMARY KEY, sha256 TEXT);
    CREATE TABLE IF NOT EXISTS written (sha256 TEXT, owner TEXT, PRIMARY KEY (sha256, owner));
    PRAGMA application_id = {APPLICATION_ID};
    PRAGMA user_version = {VERSION};
    COMMIT;
"""
# As bytes, because a damaged entry need not be UTF-8.
_ENTRY = """
    SELECT CAST(rows AS BLOB), CAST(failure AS BLOB), CAST(sha256 AS BLOB)
    FROM jobs JOIN checksums USING (key) WHERE key = ?
"""


class Journal:
    """The outcomes of finished jobs, and the checksums of the results files that were written.

    `open_journal` makes one. `results` is the path of the results file, if there is one, and
    `owner` names the experiment.
    """

    def __init__(self, database: sqlite3.Connection, results: Path | None, owner: str) -> None:
        self._database, self._results, self._owner = database, results, owner

    def outcome(self, job: Job) -> Outcome:
        """Return what was recorded for a finished job. A lost or damaged entry is an error."""
        if (entry := self._verified_entry(job)) is None:
            raise ArfflinError(_damaged_message(self._results and journal_path(self._results)))
        return Outcome(json.loads(entry[0]), entry[1].decode())

    def is_done(self, job: Job) -> bool:
        """Return whether `job` has succeeded. A failed job runs again, as the cause may be gone."""
        entry = self._verified_entry(job)
        return entry is not None and not entry[1]

    def _verified_entry(self, job: Job) -> tuple[bytes, bytes] | None:
        """Return a job's rows and failure, unless their checksum is absent or does not match."""
        if (found := self._database.execute(_ENTRY, [job.key]).fetchone()) is None:
            return None
        rows, failure, checksum = (cell or b"" for cell in found)
        if checksum != _checksum(job, rows, failure).encode():
            note(f"the journal's entry for {job} is damaged, so it is not used")
            return None
        return rows, failure

    def record(self, job: Job, outcome: Outcome) -> None:
        """Store the `outcome` of `job` with its checksum, in one transaction."""
        rows, failure = json.dumps(outcome.rows), outcome.failure
        entry = job.key, str(job), rows, failure
        checksum = job.key, _checksum(job, rows.encode(), failure.encode())
        with self._database:
            self._database.execute("BEGIN")
            self._database.execute("INSERT OR REPLACE INTO jobs VALUES (?, ?, ?, ?)", entry)
            self._database.execute("INSERT OR REPLACE INTO checksums VALUES (?, ?)", checksum)

    def require_own_results(self) -> None:
        """Raise an error if the results file exists and is not one that this experiment wrote."""
        if self._results is None or not self._results.exists():
            return
        query = "SELECT owner FROM written WHERE sha256 = ?"
        found = self._database.execute(query, [_digest(self._results.read_bytes())])
        owners = [owner for (owner,) in found]
        if self._owner not in owners:
            raise foreign_results_error(self._results, owners[0] if owners else None)

    def require_related(self, jobs: list[Job]) -> None:
        """Raise an error if the results file exists and the journal knows none of `jobs`.

        Calls from Python have no settings file to identify them, so their jobs' names do that.
        """
        known = {name for (name,) in self._database.execute("SELECT job FROM jobs")}
        if self._results and self._results.exists() and known.isdisjoint(map(str, jobs)):
            raise foreign_results_error(self._results, "other learners or datasets")

    def write_results(self, content: bytes) -> None:
        """Replace the results file with `content`, and record its checksum."""
        assert self._results is not None
        self.require_own_results()
        # The checksum is synced first, so that the file is recognised even after a kill.
        self._database.execute("PRAGMA synchronous = FULL")
        values = _digest(content), self._owner
        self._database.execute("INSERT OR IGNORE INTO written VALUES (?, ?)", values)
        with atomic_write(self._results) as file:
            file.write(content)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _checksum(job: Job, rows: bytes, failure: bytes) -> str:
    return _digest(b"\0".join([job.key.encode(), rows, failure]))


def _damaged_message(path: Path | None) -> str:
    return f"{path} is damaged; move it and the results away, to run everything again"


def foreign_results_error(results: Path, owner: str | None) -> ArfflinError:
    """Return the error for a `results` file that `owner`, or someone unknown, wrote."""
    fault = (
        f"holds the results of {owner}"
        if owner
        else "was not written by this experiment, or was changed since"
    )
    return ArfflinError(f"{results} {fault}; move it away, or give the key results another name")


@contextmanager
def open_journal(results: Path | None, owner: str) -> Iterator[Journal]:
    """Yield the journal of `results` for the experiment `owner`, locked against other processes.

    Without `results` the journal is in memory. An SQLite error becomes an `ArfflinError`.
    """
    path = journal_path(results) if results else None
    if results and path and results.exists() and not path.exists():
        raise foreign_results_error(results, None)
    for file in filter(None, (results, path)):
        require_writable(file)
    try:
        with closing(
            sqlite3.connect(path or ":memory:", timeout=0, isolation_level=None)
        ) as database:
            database.execute("PRAGMA locking_mode = EXCLUSIVE")
            _require_journal_format(database, path)
            database.executescript(_SCHEMA)
            journal = Journal(database, results, owner)
            journal.require_own_results()
            yield journal
    except sqlite3.Error as error:
        raise ArfflinError(_error_message(error, path)) from None


def _require_journal_format(database: sqlite3.Connection, path: Path | None) -> None:
    """Raise an error if `database` belongs to another program or to a newer arfflin."""

    def number(query: str) -> int:
        return int(database.execute(query).fetchone()[0])

    if (
        number("SELECT count(*) FROM sqlite_master")
        and number("PRAGMA application_id") != APPLICATION_ID
    ):
        raise ArfflinError(f"{path} is another program's database; move it away")
    if number("PRAGMA user_version") > VERSION:
        raise ArfflinError(f"{path} is from a newer arfflin; upgrade arfflin")


def _error_message(error: sqlite3.Error, path: Path | None) -> str:
    """Return the message, with a remedy, for an SQLite error on the journal at `path`."""
    name = getattr(error, "sqlite_errorname", "")
    if name.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
        return f"another run of this experiment is using {path}; wait for it to end"
    if name.startswith(("SQLITE_NOTADB", "SQLITE_CORRUPT", "SQLITE_ERROR")):
        return _damaged_message(path)
    return f"cannot write {path}: {error}; once there is room, the same command resumes"
