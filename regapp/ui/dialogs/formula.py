"""Shows the fit as code or LaTeX, to copy or save."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSettings
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QPlainTextEdit, QTabBar, QWidget

from regapp.document.tasks import Lane
from regapp.formulas import LANGUAGES, Formula
from regapp.ui.dialogs.dialog import Dialog, decimal_comma_switch, uses_decimal_comma
from regapp.ui.widgets import named, row

SUFFIXES = {"python": ".py", "excel": ".txt", "c": ".c", "latex": ".tex"}
MOST_SHOWN = 20_000


class FormulaDialog(Dialog):
    """`write` makes the formula in a language, with or without decimal commas, off the GUI thread."""

    def __init__(
        self,
        parent: QWidget,
        lane: Lane,
        write: Callable[[str, bool], Formula],
        save: Callable[[str, dict[str, str]], object],
        copy: Callable[[str], object],
    ) -> None:
        super().__init__(parent, "Formula")
        self._lane, self._write, self._save, self._formula = lane, write, save, ""
        self._copy_text = copy
        self.languages = named(QTabBar(), "Language", expanding=False, drawBase=False)
        for name in LANGUAGES.values():
            self.languages.addTab(name)
        names = list(LANGUAGES)
        last = QSettings().value("language")
        self.languages.setCurrentIndex(names.index(last) if last in names else 0)
        self.languages.currentChanged.connect(lambda _: self._refresh())
        self.comma = decimal_comma_switch(self._refresh)
        self.text = named(QPlainTextEdit(), "Formula", readOnly=True, tabChangesFocus=True)
        self.text.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.lay_out(
            row(self.languages, None, self.comma), self.text, answers={"Copy": self._copy, "Save…": self._save_file}
        )
        self.finished.connect(lambda _: lane.abandon())
        self.resize(720, 420)
        self._refresh()

    @property
    def _language(self) -> str:
        return list(LANGUAGES)[self.languages.currentIndex()]

    def _refresh(self) -> None:
        QSettings().setValue("language", self._language)
        self.comma.setVisible(self._language == "excel")
        self._show_text("")
        self.say("Checking the digits against the fit…")
        self._lane.abandon()
        self._lane.run(partial(self._write, self._language, uses_decimal_comma()), self._show, self.complain)

    def _show_text(self, text: str) -> None:
        self._formula = text
        self.text.setPlainText(text[:MOST_SHOWN] + "\n… (Copy and Save give all of it)" * (len(text) > MOST_SHOWN))
        for each in self.buttons.values():
            each.setEnabled(bool(text))

    def _show(self, formula: Formula) -> None:
        self._show_text(formula.text)
        use = (
            "Paste into cell A1 of an empty sheet. "
            if formula.is_table
            else "Put x in cell A2 (further inputs in B2, C2, …). "
        )
        self.say(use * (self._language == "excel") + formula.accuracy)

    def _copy(self) -> None:
        self._copy_text(self._formula)
        self.accept()

    def _save_file(self) -> None:
        self.accept()
        self._save(self._formula, {SUFFIXES[self._language]: LANGUAGES[self._language]})
