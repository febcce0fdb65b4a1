"""Keeps a copy of unsaved work, so that the next start can offer it back after a crash."""

import json
import os
import shutil
import uuid
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QStandardPaths, QTimer, Signal

from regapp.document.document import Document
from regapp.document.history import Saved, State
from regapp.document.tasks import Policy, Tasks
from regapp.errors import FileError
from regapp.files.atomic import Stamp, write_bytes
from regapp.files.project_file import load_project, save_project, source_name
from regapp.project.project import Project

DELAY_MS = 700


def _root() -> Path:
    return Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation), "recovery")


class RecoveryFolder:
    """One unsaved project's folder, locked for as long as its process lives.

    The table is written once, as table-N, and the far smaller rest each time, as work-N. A file called
    path holds the project file's place, if it has one, and one called stamp says how that file was.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._lock = QLockFile(str(folder.with_suffix(".lock")))
        # However long a window stays open, its lock goes stale only when its process ends.
        self._lock.setStaleLockTime(0)
        self._held: Project | None = None

    @classmethod
    def claim_abandoned(cls) -> "RecoveryFolder | None":
        """One whose process has ended, now locked by this one."""
        for copy in (cls(folder) for folder in sorted(_root().glob("*/")) if folder.is_dir()):
            if copy._lock.tryLock(0):
                if copy._numbers():
                    return copy
                copy.discard()
        return None

    @property
    def description(self) -> str:
        work = self._file("work", max(self._numbers()))
        name = path.name if (path := self._project_path()) else source_name(work) or "Untitled"
        return f"{name} ({datetime.fromtimestamp(work.stat().st_mtime):%Y-%m-%d %H:%M})"

    def write(self, project: Project, saved: Saved) -> None:
        if project is self._held:
            return
        try:
            self.folder.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            if not self._lock.isLocked():
                self._lock.tryLock(0)
            self.folder.mkdir(exist_ok=True, mode=0o700)
        except OSError as error:
            raise FileError(f"Cannot write {self.folder}: {str(error.strerror).lower()}.") from None
        number = max(self._numbers(), default=0)
        if not self._held or project.sheet.columns is not self._held.sheet.columns:
            number += 1
            save_project(self._file("table", number), replace(project, sheet=project.sheet.reverted()))
        if saved.path:
            write_bytes(self.folder / "path", os.fsencode(saved.path.absolute()))
            write_bytes(self.folder / "stamp", json.dumps(saved.stamp).encode())
        save_project(self._file("work", number), project, with_table=False, with_deleted=True)
        self._held = project
        for older in set(self.folder.glob("*-*")) - {self._file("table", number), self._file("work", number)}:
            with suppress(OSError):
                older.unlink()

    def read(self) -> State:
        number = max(self._numbers())
        project = load_project(self._file("work", number), load_project(self._file("table", number)).sheet)
        self._held = project
        return State(project, saved=Saved(None, self._project_path(), self._stamp()))

    def discard(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
        self._held = None
        self.release()

    def release(self) -> None:
        self._lock.unlock()

    def _project_path(self) -> Path | None:
        with suppress(OSError):
            return Path(os.fsdecode((self.folder / "path").read_bytes()))
        return None

    def _stamp(self) -> Stamp | None:
        with suppress(OSError, ValueError, TypeError):
            written, size = json.loads((self.folder / "stamp").read_bytes())
            return written, size
        return None

    def _file(self, kind: str, number: int) -> Path:
        return self.folder / f"{kind}-{number}.regapp"

    def _numbers(self) -> list[int]:
        return [int(path.stem[5:]) for path in self.folder.glob("work-[0-9]*.regapp") if path.stem[5:].isdigit()]


class Recovery(QObject):
    """Copies the work on screen, and any that an Open or Clear has left in the undo history."""

    failed = Signal(str)

    def __init__(self, document: Document, tasks: Tasks) -> None:
        super().__init__(document)
        self._document, self._lane = document, tasks.lane(Policy.FILE)
        self.copies: dict[Saved, RecoveryFolder] = {}
        self._spent: set[RecoveryFolder] = set()
        self._timer = QTimer(self, singleShot=True, interval=DELAY_MS)
        self._timer.timeout.connect(self.keep)
        document.changed.connect(self._schedule)

    def keep(self) -> None:
        states, before = self._document.unsaved_states, self.copies
        self.copies = {
            each.saved: before.get(each.saved) or RecoveryFolder(_root() / uuid.uuid4().hex) for each in states
        }
        self._spent |= {*before.values()} - {*self.copies.values()}
        kept, spent = [(self.copies[each.saved], each) for each in states], set(self._spent)

        def write() -> None:
            for copy in spent:
                copy.discard()
            for copy, state in kept:
                copy.write(state.project, state.saved)

        if kept or spent:
            self._lane.run(write, lambda _: self._spent.difference_update(spent), self._report)

    @property
    def is_written(self) -> bool:
        return self._lane.worker.is_idle

    def adopt(self, copy: RecoveryFolder, state: State) -> None:
        """Carries on in the folder that the work was recovered from."""
        self.copies[state.saved] = copy

    def close(self) -> None:
        """Once the threads have ended."""
        self._timer.stop()
        for copy in (*self.copies.values(), *self._spent):
            copy.discard()

    def _schedule(self) -> None:
        if not self._timer.isActive():
            self._timer.start()

    def _report(self, reason: str) -> None:
        self.failed.emit(f"No recovery copy is being kept. {reason}")
