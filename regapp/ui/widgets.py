"""Small controls that the panels and dialogs share."""

import html
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

from PySide6.QtCore import QEvent, QObject, QPoint, Qt, QTimer, SignalInstance
from PySide6.QtGui import QAction, QFocusEvent, QKeyEvent, QKeySequence, QPalette, QWheelEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QFormLayout,
    QHBoxLayout,
    QLabel,
    QLineEdit,
    QPushButton,
    QSizePolicy,
    QToolButton,
    QToolTip,
    QVBoxLayout,
    QWidget,
)

from regapp.errors import UserError
from regapp.ui.theme import icon

W = TypeVar("W", bound=QWidget)

# Figures that are out of date for less than this are left alone, or a drag would make them flicker.
GRACE_MS = 120


def literal_tip(text: str) -> str:
    """A tooltip that shows this text as it is, and wraps."""
    return f"<p>{html.escape(text)}</p>" if text else ""


def named(widget: W, name: str, **properties: Any) -> W:
    """Gives a widget its name for screen readers, and any other of Qt's properties."""
    for key, value in (properties | {"accessibleName": name}).items():
        getattr(widget, f"set{key[0].upper()}{key[1:]}")(value)
    return widget


def label(text: str = "", *, muted: bool = False, wrap: bool = False, tip: str = "") -> QLabel:
    """It never takes its text for markup."""
    made = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    made.setToolTip(literal_tip(tip))
    if muted:
        made.setForegroundRole(QPalette.ColorRole.PlaceholderText)
    return made


def heading(text: str) -> QLabel:
    made = label(text)
    font = made.font()
    font.setBold(True)
    made.setFont(font)
    return made


def complaint(name: str) -> QLabel:
    """A line for a problem, beside its cause."""
    made = selectable(name)
    made.setForegroundRole(QPalette.ColorRole.BrightText)
    made.hide()
    return made


def show_text(shown: QLabel, text: str) -> None:
    """A label with no text takes no room."""
    shown.setText(text)
    shown.setVisible(bool(text))


def selectable(name: str, *, muted: bool = False) -> QLabel:
    made = label(muted=muted, wrap=True)
    made.setAccessibleName(name)
    made.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    made.setAlignment(Qt.AlignmentFlag.AlignTop)
    policy = made.sizePolicy()
    policy.setHorizontalPolicy(QSizePolicy.Policy.Ignored)
    made.setSizePolicy(policy)
    return made


def check(text: str, tip: str, toggled: Callable[[bool], object]) -> QCheckBox:
    """Calls back for the user's changes only, as do all these controls."""
    made = named(QCheckBox(text), text, toolTip=literal_tip(tip))
    made.clicked.connect(lambda: toggled(made.isChecked()))
    return made


def button(text: str, clicked: Callable[[], object], tip: str = "") -> QPushButton:
    made = QPushButton(text, autoDefault=False)
    made.setToolTip(literal_tip(tip))
    made.setAccessibleName(text.removesuffix("…"))
    made.clicked.connect(lambda: clicked())
    return made


def action_button(text: str, action: QAction) -> QPushButton:
    """A button for a command, which can be pressed whenever that can."""
    made = button(text, action.trigger, action.toolTip())
    made.setEnabled(action.isEnabled())
    action.enabledChanged.connect(made.setEnabled)
    return made


def row(*widgets: QWidget | str | None) -> QWidget:
    """Side by side. Text becomes a label, and None the space that stretches."""
    made = QWidget()
    layout = QHBoxLayout(made)
    layout.setContentsMargins(0, 0, 0, 0)
    for each in widgets:
        if each is None:
            layout.addStretch()
        else:
            layout.addWidget(label(each) if isinstance(each, str) else each)
    return made


def column(parent: QWidget, *widgets: QWidget, margin: int = 0) -> QVBoxLayout:
    layout = QVBoxLayout(parent)
    layout.setContentsMargins(margin, margin, margin, margin)
    for each in widgets:
        layout.addWidget(each)
    return layout


def form(parent: QWidget, *rows: QWidget | tuple[str, QWidget]) -> QFormLayout:
    layout = QFormLayout(parent, fieldGrowthPolicy=QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    layout.setContentsMargins(0, 0, 0, 0)
    for each in rows:
        if isinstance(each, tuple):
            layout.addRow(*each)
        else:
            layout.addRow(each)
    return layout


def explain(widget: QWidget, at: QPoint, reason: str) -> None:
    """Says beside a control why its value was refused. It waits for the change of focus, which would hide it."""
    QTimer.singleShot(
        100, widget, lambda: QToolTip.showText(widget.mapToGlobal(at), literal_tip(reason), msecShowTime=6000)
    )


def finish_typing(window: QWidget) -> None:
    """Takes up a value that is still in its field, so that a command acts on what the window shows."""
    if isinstance(field := window.focusWidget(), QLineEdit) and field.isModified():
        field.clearFocus()
        if field.isVisible():
            field.setFocus()


class Entry(QLineEdit):
    def event(self, event: QEvent) -> bool:
        """On X11 a line of text would take Ctrl+E, which exports, for End. Undo is the document's."""
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent):
            is_export = event.modifiers() & Qt.KeyboardModifier.ControlModifier and event.key() == Qt.Key.Key_E
            is_undo = event.matches(QKeySequence.StandardKey.Undo) or event.matches(QKeySequence.StandardKey.Redo)
            return not (is_export or is_undo) and super().event(event)
        return super().event(event)


class Field(Entry):
    """Hands typed text to `apply`. If that raises UserError, it says why and keeps the old value."""

    def __init__(
        self, name: str, apply: Callable[[str], object], hint: str = "", width: int = 0, tip: str = ""
    ) -> None:
        super().__init__(placeholderText=hint)
        self.setAccessibleName(name)
        self.setToolTip(literal_tip(tip))
        if width:
            self.setFixedWidth(width)
        self._apply, self._value = apply, ""
        self._is_narrow, self._passes_letters = bool(width), False
        self.editingFinished.connect(self._commit)

    def show_value(self, text: str) -> None:
        self._value = text
        if not self.isModified() and text != self.text():
            self.setText(text)
            self.home(False)

    def event(self, event: QEvent) -> bool:
        """Until something is typed, the window's Ctrl shortcuts work from here too.

        A plain letter is text, except right after Enter in a narrow field, whose number is then done with.
        """
        if event.type() in (QEvent.Type.FocusIn, QEvent.Type.MouseButtonPress):
            self._passes_letters = False
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent) and not self.isModified():
            has_control = event.modifiers() & Qt.KeyboardModifier.ControlModifier
            is_shortcut = event.key() not in map(ord, "ACVX") if has_control else self._passes_letters
            if Qt.Key.Key_A <= event.key() <= Qt.Key.Key_Z and is_shortcut:
                return False
        return super().event(event)

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        # After the click has placed the cursor, so that typing replaces the value.
        QTimer.singleShot(0, self, lambda: None if self.isModified() else self.selectAll())

    def _commit(self) -> None:
        if self.isModified():
            typed = self.text().strip()
            self.setModified(False)
            try:
                self._apply(typed)
                self._passes_letters = self._is_narrow
            except UserError as error:
                explain(self, self.rect().bottomLeft(), str(error))
            self.setText(self._value)
            if self.hasFocus():
                self.selectAll()
            else:
                self.home(False)


class Choice(QComboBox):
    def __init__(
        self, name: str, chosen: Callable[[Any], object], options: Iterable[tuple[Any, str]] = (), tip: str = ""
    ) -> None:
        super().__init__(
            sizeAdjustPolicy=self.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon, minimumContentsLength=6
        )
        self.setAccessibleName(name)
        self.setToolTip(literal_tip(tip))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMaxVisibleItems(20)
        self._values: Sequence[Any] = ()
        self._texts: dict[Any, str] = {}
        self.set_options(options)
        self.activated.connect(lambda _: chosen(self.value))

    @property
    def value(self) -> Any:
        return self._values[self.currentIndex()]

    def set_options(self, options: Iterable[tuple[Any, str]]) -> None:
        texts = dict(options)
        if texts == self._texts:
            return
        self.clear()
        self._texts, self._values = texts, list(texts)
        self.addItems([" ".join(text.split()) for text in texts.values()])

    def show_value(self, value: Any) -> None:
        self.setCurrentIndex(self._values.index(value) if value in self._values else -1)

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Scrolling the panel must not change what it passes over."""
        event.ignore()


class _ThemeWatcher(QWidget):
    def __init__(self, parent: QWidget, changed: Callable[[], object]) -> None:
        super().__init__(parent)
        self._changed = changed
        self.hide()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self._changed()


def on_theme_change(widget: QWidget, changed: Callable[[], object]) -> None:
    """For colours that Qt does not take from the palette each time it paints."""
    _ThemeWatcher(widget, changed)


class IconButton(QToolButton):
    """Its icon follows the theme."""

    def __init__(self, name: str, text: str) -> None:
        super().__init__()
        self.show_as(name, text)
        on_theme_change(self, lambda: self.setIcon(icon(self._name)))

    def show_as(self, name: str, text: str) -> None:
        self._name = name
        self.setIcon(icon(name))
        self.setText(text)
        self.setAccessibleName(text)


class Section(QWidget):
    """A heading that unfolds its content, which is built when first wanted."""

    def __init__(self, title: str, build: Callable[[], QWidget]) -> None:
        super().__init__()
        self.heading, self._build = IconButton("folded", title), build
        self.content: QWidget | None = None
        self.heading.setAutoRaise(True)
        self.heading.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.heading.clicked.connect(lambda: self.set_open(not self.is_open))
        self._layout = column(self, self.heading)
        self._layout.setSpacing(0)

    @property
    def is_open(self) -> bool:
        return bool(self.content and not self.content.isHidden())

    def set_open(self, wanted: bool) -> None:
        if wanted and not self.content:
            self.content = self._build()
            self.content.setContentsMargins(6, 4, 0, 8)
            self._layout.addWidget(self.content)
        if self.content:
            self.content.setVisible(wanted)
        self.heading.show_as("unfolded" if wanted else "folded", self.heading.text())


class Staleness(QObject):
    """Tells `show` whether some results are current, so that old ones never pass for new."""

    def __init__(
        self, parent: QObject, is_current: Callable[[], bool], show: Callable[[bool], object], *signals: SignalInstance
    ) -> None:
        super().__init__(parent)
        self._is_current, self._show = is_current, show
        self._timer = QTimer(self, singleShot=True, interval=GRACE_MS)
        self._timer.timeout.connect(lambda: show(is_current()))
        for signal in signals:
            signal.connect(self.check)

    def check(self) -> None:
        if self._is_current():
            self._timer.stop()
            self._show(True)
        elif not self._timer.isActive():
            self._timer.start()

    def renewed(self) -> None:
        """New results have come, though during a drag they are already a moment old."""
        self._timer.stop()
        self.check()
