"""What all the tabs share. It outlives the page, so reloading that loses nothing."""

import asyncio
import filecmp
import itertools
import re
import shlex
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path
from typing import Any

from arfflin.cli.main import one_line
from arfflin.common.departures import AS_WEKA_VARIABLE
from arfflin.common.errors import UsageError
from arfflin.explorer import tasks
from arfflin.explorer.tables import Stage
from arfflin.explorer.worker import Job, Worker, message_of


class Sitting:
    """The data, the files and the commands of one start of the Explorer.

    Attributes:
        reader, runner: The worker that reads and draws the data, and the one that fits models.
        changed: It is set whenever the page may be out of date.
        stages: The file that is open, and then the outcome of each filter.
        errors: The latest error of each place on the page, by the name of its action.
        uploads: By its name here, what each file that came through the browser was called.
        downloads: The names of files that the browser is to save.
    """

    def __init__(self, folder: Path, workers: Sequence[Worker], plugins: Sequence[str]) -> None:
        self.folder, self.plugins = folder / "files", plugins
        self.folder.mkdir()
        self.reader, self.runner = workers
        self.changed = asyncio.Event()
        self.reader.on_change = self.runner.on_change = self.changed.set
        self.stages: list[Stage] = []
        self.as_weka = False
        self.errors: dict[str, str] = {}
        self.uploads: dict[str, str] = {}
        self.downloads: list[str] = []
        self._names: set[str] = set()
        self._script: list[str] = []
        self._running: set[asyncio.Task[None]] = set()

    @property
    def data(self) -> Stage:
        """The data as Preprocess shows it."""
        if not self.stages:
            raise UsageError("open a file on the Preprocess tab first")
        return self.stages[-1]

    def start(self, place: str, work: Callable[[], Awaitable[None] | None]) -> None:
        """Do some `work`, which may go on in the background, and show any error at `place`."""

        async def attempt() -> None:
            try:
                if (rest := work()) is not None:
                    await rest
            except Exception as error:
                self.errors[place] = self.plain(message_of(error))
            self.changed.set()

        self.errors.pop(place, None)
        self._running.add(task := asyncio.ensure_future(attempt()))
        task.add_done_callback(self._running.discard)

    def new_path(self, name: str, is_upload: bool = False) -> str:
        """Return a path in the sitting's own folder, with `name` or nearly so, that is unused.

        The script writes its files in the user's folder, so their names must be free there too.
        """
        name = re.sub(r'^[-.~ ]+|[\x00-\x1f/\\:*?"<>|#]', "_", name)[-150:] or "data"
        (stem, dot, suffixes), numbers = name.partition("."), itertools.count(2)
        while name.casefold() in self._names or (not is_upload and Path(name).exists()):
            name = f"{stem}-{next(numbers)}{dot}{suffixes}"
        self._names.add(name.casefold())
        return (self.folder / name).as_posix()

    def keep_upload(self, name: str, path: str) -> str:
        """Move an upload into the sitting's folder, unless it is there, and return its path."""
        for earlier, given in self.uploads.items():
            if given == name and filecmp.cmp(path, self.folder / earlier, shallow=False):
                Path(path).unlink()
                return (self.folder / earlier).as_posix()
        kept = Path(path).rename(self.new_path(name, is_upload=True))
        self.uploads[kept.name] = name
        return kept.as_posix()

    def plain(self, message: str) -> str:
        """Return a message on one line, with bare names of files, and controls for some flags."""
        message = re.sub(r"(class|one) with -c\b", r"\1 at the top right", message)
        return one_line(self.bare(message.replace("--as-weka", "the switch As Weka")))

    def bare(self, text: str) -> str:
        """Return `text` without the sitting's folder before the names of files."""
        return text.replace(f"{self.folder.as_posix()}/", "")

    def line(self, words: Sequence[str]) -> str:
        """Return the command that a user would type for `words`."""
        plugins = [word for path in self.plugins for word in ("--plugin", path)]
        takes_plugins = words[0] not in ("convert", "info")
        return shlex.join(["arfflin", *map(self.bare, words), *plugins * takes_plugins])

    def record(self, *lines: str) -> None:
        """Add lines to the script."""
        self._script += lines

    async def command(self, job: Job, words: list[str], worker: Worker | None = None) -> str:
        """Run the command `words`, add it to the script, and return what it prints."""
        printed: str = await (worker or self.runner).run(job, tasks.command, words)
        self.record(self.line(words))
        return printed

    def notes_of(self, job: Job) -> list[str]:
        """Return the notes of a job, each once."""
        return [*dict.fromkeys(map(self.plain, job.notes))]

    @property
    def script(self) -> str:
        """A shell script of every command so far."""
        lines = ["#!/bin/sh", "# The commands of a sitting with arfflin's Explorer."]
        lines += ["# Run it where you started the Explorer, as `sh sitting.sh`."]
        text = "\n".join(self._script).replace("'\"'\"'", "'")
        needed = {name: given for name, given in self.uploads.items() if name in text}
        lines += ["# First copy the files that you opened into that folder:"] * bool(needed)
        for name, given in needed.items():
            lines.append(one_line(f"#   {given}" + f", under the name {name}" * (name != given)))
        return "\n".join([*lines, "set -e", f"unset {AS_WEKA_VARIABLE}", "", *self._script, ""])


class View:
    """What a worker looks up for the page. The last answer stays until the next is there."""

    def __init__(self, sitting: Sitting, title: str, task: Callable[..., Any]) -> None:
        self._sitting, self._title, self._task = sitting, title, task
        self._key: Any = None
        self._arguments: tuple[Any, ...] = ()
        self.value: Any = None
        self.error, self.is_pending = "", False

    def of(self, *arguments: Any, key: Any = None) -> "View":
        """Ask for the answer to `arguments`, unless they or their `key` are those of the last."""
        if (key := key or arguments) != self._key:
            self._key, self._arguments = key, arguments
            if not self.is_pending:
                self.is_pending = True
                self._sitting.start("view", self._refresh)
        return self

    async def _refresh(self) -> None:
        asked = None
        while asked is not self._arguments:  # A slider may have moved on meanwhile.
            asked = self._arguments
            try:
                job = Job(self._title)
                self.value, self.error = await self._sitting.reader.run(job, self._task, *asked), ""
            except ValueError as error:
                self.value, self.error = None, self._sitting.plain(str(error))
        self.is_pending = False
