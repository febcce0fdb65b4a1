"""Light and dark colours, and icons to match."""

from dataclasses import dataclass, replace
from functools import cache

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QGuiApplication, QIcon, QPalette, QPixmap
from PySide6.QtWidgets import QApplication

from regapp.assets import resource

THEMES = {"system": "Follow the System", "light": "Light", "dark": "Dark"}


@dataclass(frozen=True)
class Colours:
    """The data's colours are after Okabe and Ito, which colour-blind users can tell apart."""

    paper: str
    window: str
    button: str
    ink: str
    muted: str
    rule: str
    grid: str
    accent: str
    point: str
    curve: str
    edited: str
    lens: str
    series: tuple[str, ...]
    kept: tuple[str, ...]


LIGHT = Colours(
    paper="#ffffff", window="#f4f5f7", button="#fbfbfc", ink="#1d232b", muted="#636c78", rule="#c9ced6",
    grid="#eceef1", accent="#0b6bb5", point="#0072b2", curve="#d55e00", edited="#009e73", lens="#8a4fb0",
    series=("#0072b2", "#d55e00", "#009e73", "#b8508f", "#c99000",
            "#3a9fd8", "#3b4350", "#8a4fb0", "#8c5a2b", "#6f8f00", "#b2182b", "#00838f"),
    kept=("#3b4350", "#cc79a7", "#c99000", "#3a9fd8", "#009e73", "#6a3d9a", "#8c5a2b", "#6f8f00", "#b2182b", "#8d96a3"),
)  # fmt: skip
DARK = Colours(
    paper="#16191e", window="#2c313a", button="#3a404a", ink="#e6e9ee", muted="#9aa3b0", rule="#555d69",
    grid="#242930", accent="#3584cf", point="#56b4e9", curve="#ff8a3d", edited="#35d0a0", lens="#cf9bf0",
    series=("#56b4e9", "#ff8a3d", "#35d0a0", "#e08fbc", "#f0e442",
            "#8ea2ff", "#d5d9e0", "#cf9bf0", "#d2a679", "#b5d334", "#ff6b7d", "#5ee6f0"),
    kept=("#d5d9e0", "#e08fbc", "#f0e442", "#8ea2ff", "#35d0a0", "#b07ce8", "#d2a679", "#b5d334", "#ff6b7d", "#7f8896"),
)  # fmt: skip
BOX_OUTLINE = "#b8c1cf"
PRINT = replace(LIGHT, muted="#333333", rule="#555555")


def colours() -> Colours:
    return DARK if QGuiApplication.palette().window().color().lightness() < 128 else LIGHT


def faded(colour: str, opacity: float) -> QColor:
    result = QColor(colour)
    result.setAlphaF(opacity)
    return result


def apply_theme(name: str) -> None:
    system_is_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
    chosen = DARK if name == "dark" or (name != "light" and system_is_dark) else LIGHT
    palette, role = QPalette(QColor(chosen.button), QColor(chosen.window)), QPalette.ColorRole
    for colour, roles in (
        (chosen.paper, (role.Base, role.ToolTipBase)),
        (chosen.window, (role.AlternateBase,)),
        (chosen.ink, (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)),
        (chosen.muted, (role.PlaceholderText,)),
        (chosen.rule, (role.Mid,)),
        (chosen.accent, (role.Highlight, role.Accent)),
        (chosen.point, (role.Link,)),
        (chosen.curve, (role.BrightText,)),
        ("#ffffff", (role.HighlightedText,)),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.WindowText, role.Text, role.ButtonText, role.PlaceholderText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, faded(chosen.muted, 0.55))
    QApplication.setPalette(palette)
    if chosen is DARK:
        # Fusion outlines a box in a shade of the window's colour, which these never fill with.
        palette.setColor(role.Window, QColor(BOX_OUTLINE))
    for kind in ("QCheckBox", "QRadioButton"):
        QApplication.setPalette(palette, kind)  # type: ignore[arg-type]


def icon(name: str) -> QIcon:
    return _icon(name, colours().ink)


@cache
def _icon(name: str, ink: str) -> QIcon:
    pixmap = QPixmap()
    pixmap.loadFromData(resource("icons", f"{name}.svg").read_bytes().replace(b"currentColor", ink.encode()))
    return QIcon(pixmap)
