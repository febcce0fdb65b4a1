"""Keeps a copy of unsaved work, so that the next start can offer it back after a crash."""

import shutil
import uuid
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QStandardPaths, QTimer, Signal

from regapp.data.column import Column
from regapp.document.document import Document
from regapp.document.tasks import Tasks
from regapp.errors import FileError
from regapp.files.project import Project
from regapp.files.project_file import load_project, save_project, source_name

DELAY_MS = 700


def _root() -> Path:
    return Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation), "recovery")


class Shelter:
    """One window's folder, locked for as long as its process lives.

    The table is written once, as table-N, and the far smaller rest each time, as work-N.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._lock = QLockFile(str(folder.with_suffix(".lock")))
        # However long a window stays open, its lock goes stale only when its process ends.
        self._lock.setStaleLockTime(0)
        self._columns: tuple[Column, ...] | None = None

    @classmethod
    def claim_abandoned(cls) -> "Shelter | None":
        """One whose process has ended, now locked by this one."""
        for shelter in (cls(folder) for folder in sorted(_root().glob("*/")) if folder.is_dir()):
            if shelter._lock.tryLock(0):
                if shelter._numbers():
                    return shelter
                shelter.discard()
        return None

    @property
    def description(self) -> str:
        work = self._file("work", max(self._numbers()))
        return f"{source_name(work) or 'Untitled'} ({datetime.fromtimestamp(work.stat().st_mtime):%Y-%m-%d %H:%M})"

    def write(self, project: Project) -> None:
        try:
            self.folder.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            if not self._lock.isLocked():
                self._lock.tryLock(0)
            self.folder.mkdir(exist_ok=True, mode=0o700)
        except OSError as error:
            raise FileError(f"Cannot write {self.folder}: {str(error.strerror).lower()}.") from None
        number = max(self._numbers(), default=0)
        if project.sheet.columns is not self._columns:
            number += 1
            save_project(self._file("table", number), Project(project.sheet.reverted(), project.roles))
        save_project(self._file("work", number), project, with_table=False)
        self._columns = project.sheet.columns
        for older in set(self.folder.iterdir()) - {self._file("table", number), self._file("work", number)}:
            with suppress(OSError):
                older.unlink()

    def read(self) -> Project:
        number = max(self._numbers())
        project = load_project(self._file("work", number), load_project(self._file("table", number)).sheet)
        self._columns = project.sheet.columns
        return project

    def discard(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
        self._columns = None
        self.release()

    def release(self) -> None:
        self._lock.unlock()

    def _file(self, kind: str, number: int) -> Path:
        return self.folder / f"{kind}-{number}.regapp"

    def _numbers(self) -> list[int]:
        return [int(path.stem[5:]) for path in self.folder.glob("work-[0-9]*.regapp") if path.stem[5:].isdigit()]


class Recovery(QObject):
    failed = Signal(str)

    def __init__(self, document: Document, tasks: Tasks) -> None:
        super().__init__(document)
        self._document, self._lane = document, tasks.lane("", patience=60)
        self.shelter = Shelter(_root() / uuid.uuid4().hex)
        self._kept: Project | None = None
        self._timer = QTimer(self, singleShot=True, interval=DELAY_MS)
        self._timer.timeout.connect(self.keep)
        document.changed.connect(self._schedule)

    def keep(self) -> None:
        project, shelter = self._document.project, self.shelter
        if self._document.has_own_work and project is not self._kept:
            self._kept = project
            self._lane.run(lambda: shelter.write(project), lambda _: None, self._report)
        elif self._kept and not self._document.is_unsaved:
            self._kept = None
            self._lane.run(shelter.discard, lambda _: None)

    def adopt(self, shelter: Shelter) -> None:
        """Carries on in the folder that the work was recovered from."""
        self._lane.run(self.shelter.discard, lambda _: None)
        self.shelter, self._kept = shelter, self._document.project

    def close(self) -> None:
        """Once the threads have ended."""
        self._timer.stop()
        self.shelter.discard()

    def _schedule(self) -> None:
        if not self._timer.isActive():
            self._timer.start()

    def _report(self, reason: str) -> None:
        self.failed.emit(f"No recovery copy is being kept. {reason}")
