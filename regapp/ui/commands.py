"""The menus and the toolbar, and when each of their commands can be used."""

from collections.abc import Callable
from functools import partial
from typing import Protocol

from PySide6.QtCore import QObject, QSettings, QSize, Qt
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QToolButton

from regapp.data.sheet import DELETED, EXCLUDED, HELD_OUT
from regapp.document.changes import Changes
from regapp.document.document import Document
from regapp.document.live_fit import LiveFit
from regapp.document.live_series import LiveSeries
from regapp.files.examples import examples
from regapp.project.columns import with_new_series
from regapp.ui.dialogs.help import show_about, show_help, show_methods
from regapp.ui.exporting import Exporter
from regapp.ui.opening import Opener, recent_files
from regapp.ui.panels.columns import ask_for_expression
from regapp.ui.panels.display import DISPLAYS
from regapp.ui.plot.canvas import Canvas
from regapp.ui.plot.gestures import Gestures, Tool
from regapp.ui.saving import Saver
from regapp.ui.status import StatusBar
from regapp.ui.tabs.diagnostics import DiagnosticsTabs
from regapp.ui.theme import THEMES, apply_theme, icon
from regapp.ui.widgets import finish_typing, on_theme_change

TOOLS = {
    Tool.POINT: ("&Point", "P", "Click to add a point, drag one to move it, right-click to remove it"),
    Tool.SPRAY: ("&Spray", "S", "Hold the button to paint many points"),
    Tool.SELECT: ("Se&lect", "R", "Drag a rectangle to select points, then exclude or delete them"),
}


class Workspace(Protocol):
    """What the commands act on."""

    document: Document
    changes: Changes
    live: LiveFit
    series: LiveSeries
    canvas: Canvas
    gestures: Gestures
    tabs: DiagnosticsTabs
    status: StatusBar
    opener: Opener
    saver: Saver
    exporter: Exporter

    def open_another(self) -> None: ...

    def show_tab(self, index: int) -> None: ...


class Commands(QObject):
    def __init__(self, window: QMainWindow, parts: Workspace) -> None:
        super().__init__(window)
        self._window, self._parts, self._document = window, parts, parts.document
        self._tools: dict[Tool, QAction] = {}
        self._conditions: list[tuple[QAction, Callable[[], object]]] = []
        self._icons: list[tuple[QAction, str]] = []
        self._switches: dict[str, QAction] = {}
        self._bar = window.addToolBar("Toolbar")
        self._bar.setObjectName("toolbar")
        self._bar.setMovable(False)
        self._bar.setIconSize(QSize(18, 18))
        self._bar.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self._bar.toggleViewAction().setVisible(False)
        menus = window.menuBar()
        self._file_menu(menus.addMenu("&File"))
        self._edit_menu(menus.addMenu("&Edit"))
        self._view_menu(menus.addMenu("&View"))
        self.learn_menu = menus.addMenu("&Learn")
        help_menu = menus.addMenu("&Help")
        self._add(help_menu, "&Gestures and Keys", partial(show_help, window), "F1")
        self._add(help_menu, "&Methods", partial(show_methods, window))
        self._add(help_menu, "&About regapp", partial(show_about, window))
        for signal in (
            self._document.changed,
            self._document.selection_changed,
            parts.live.outcome.changed,
            parts.gestures.tool_changed,
        ):
            signal.connect(self._refresh)
        self._refresh()
        self._tint_icons()
        on_theme_change(window, self._tint_icons)

    def _tint_icons(self) -> None:
        for action, name in self._icons:
            action.setIcon(icon(name))

    def _add(
        self, menu: QMenu, text: str, act: Callable[[], object], keys: str = "",
        when: Callable[[], object] | None = None, tip: str = "", tool: str = "",
    ) -> QAction:  # fmt: skip
        """`keys` are separated by spaces. With `tool`, the name of an icon, it is on the toolbar too."""
        action = menu.addAction(text)
        action.setShortcuts([QKeySequence(each) for each in keys.split()])
        key = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        action.setToolTip(f"{tip or action.iconText()} ({key})" if key else tip or action.iconText())
        action.triggered.connect(lambda: finish_typing(self._window))
        action.triggered.connect(lambda: act())
        if when:
            self._conditions.append((action, when))
        if tool:
            self._put_on_toolbar(action, tool)
        return action

    def _put_on_toolbar(self, action: QAction, name: str) -> None:
        action.setIconText(action.iconText().removesuffix("…"))
        action.setIconVisibleInMenu(False)
        self._icons.append((action, name))
        self._bar.addAction(action)
        button = self._bar.widgetForAction(action)
        if isinstance(button, QToolButton):
            button.setAccessibleName(action.iconText())
            button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)

    def _file_menu(self, menu: QMenu) -> None:
        parts, document, add = self._parts, self._document, self._add
        opener, exporter = parts.opener, parts.exporter
        add(menu, "&New Window", parts.open_another, "Ctrl+N")
        add(menu, "&Open…", opener.browse, "Ctrl+O", tip="Open a table or a project", tool="open")
        add(menu, "&Import with Options…", opener.browse_with_options, "Ctrl+Shift+O")
        recent = menu.addMenu("Open &Recent")
        recent.aboutToShow.connect(partial(self._list_recent, recent))
        listed = menu.addMenu("E&xamples")
        for example in examples():
            add(listed, example.title, partial(opener.open_example, example))
        self._put_on_toolbar(listed.menuAction(), "examples")
        menu.addSeparator()
        add(menu, "Re&load", opener.reload, "F5", lambda: document.project.source.paths)
        add(menu, "Rea&ding Options…", opener.change_options, when=lambda: document.origins)
        add(
            menu,
            "Lines Left O&ut…",
            parts.status.show_account,
            when=lambda: document.tables and not document.tables.has_several_files,
        )
        menu.addSeparator()
        add(menu, "&Save Project", parts.saver.save, "Ctrl+S")
        add(menu, "Save Project &As…", parts.saver.save_as, "Ctrl+Shift+S")
        export = menu.addMenu("&Export")
        add(export, "&Curve…", exporter.curve, "Ctrl+E", self._has_fit)
        add(export, "&Points…", exporter.points, when=self._has_points)
        add(export, "&Figure…", exporter.figure, "Ctrl+Shift+E", self._has_points)
        tip = "Copy or save the fit as Python, Excel, C or LaTeX"
        self.formula = add(export, "F&ormula…", exporter.formula, "Ctrl+Shift+F", self._has_fit, tip)
        add(export, "&Report…", exporter.report, when=self._has_fit)
        add(export, "&Workbook…", exporter.workbook, when=self._has_fit)
        add(export, "Copy &Image", exporter.copy_image, "Ctrl+Shift+C", self._has_points)
        self._put_on_toolbar(export.menuAction(), "export")
        menu.addSeparator()
        add(menu, "&Close Window", self._window.close, "Ctrl+W Ctrl+Q")

    def _edit_menu(self, menu: QMenu) -> None:
        parts, document, add = self._parts, self._document, self._add
        self._bar.addSeparator()
        self._undo = add(menu, "&Undo", document.undo, "Ctrl+Z", lambda: document.history.done, tool="undo")
        self._redo = add(
            menu, "&Redo", document.redo, "Ctrl+Shift+Z Ctrl+Y", lambda: document.history.undone, tool="redo"
        )
        menu.addSeparator()
        add(menu, "&Copy Points", parts.exporter.copy_points, "Ctrl+C", self._has_points)
        add(menu, "Paste Ta&ble", parts.opener.paste, "Ctrl+V")
        columns = menu.addMenu("C&olumns")
        add(columns, "&Compute…", self._compute_column)
        add(columns, "Add from &File…", parts.opener.browse_for_columns, when=self._has_points)
        add(columns, "Add from Clip&board", parts.opener.paste_columns, when=self._has_points)
        add(menu, "&New Series", partial(parts.changes.run, "New Series", with_new_series), "N")
        menu.addSeparator()
        self._bar.addSeparator()
        tools = QActionGroup(self)
        for name, (text, key, tip) in TOOLS.items():
            tool = self._tools[name] = add(
                menu, text, partial(parts.gestures.set_tool, name), key, tip=tip, tool=name.value
            )
            tool.setCheckable(True)
            tools.addAction(tool)
        menu.addSeparator()
        add(menu, "Select &All", parts.gestures.select_all, "Ctrl+A", self._has_points)
        tip = "Leave the selected points out of the fit, or take them back in"
        add(menu, "E&xclude", self._toggle_exclusion, "X", self._has_selection, tip, "exclude")
        add(
            menu,
            "&Hold Out for Testing",
            partial(parts.changes.mark_selection, "Hold Out Points", HELD_OUT),
            "T",
            self._has_selection,
        )
        add(menu, "&Include", partial(parts.changes.mark_selection, "Include Points", None), "I", self._has_selection)
        add(
            menu,
            "&Delete",
            partial(parts.changes.mark_selection, "Delete Points", DELETED),
            "Del Backspace",
            self._has_selection,
        )
        menu.addSeparator()
        self._bar.addSeparator()
        add(
            menu,
            "Re&vert to File",
            document.revert,
            when=lambda: document.project.sheet.file_rows and document.project.sheet.is_edited,
        )
        add(
            menu,
            "Cl&ear",
            parts.opener.clear,
            "Ctrl+Shift+N",
            self._has_points,
            "Start again on an empty canvas",
            "clear",
        )

    def _view_menu(self, menu: QMenu) -> None:
        parts, add = self._parts, self._add
        add(menu, "&Fit View", parts.canvas.fit_view, "F Ctrl+0", tip="Show all the points", tool="fit-view")
        add(menu, "St&yle…", parts.canvas.edit_style, tip="Titles, axis limits, colours and markers")
        add(menu, "Fit &Height", parts.canvas.fit_height, "H")
        add(menu, "Zoom &In", partial(parts.gestures.zoom, 2), "Ctrl++ Ctrl+=")
        add(menu, "Zoom &Out", partial(parts.gestures.zoom, -2), "Ctrl+-")
        menu.addSeparator()
        for name, (text, _) in (DISPLAYS | {"lens": ("Lens", "")}).items():
            self._switches[name] = add(menu, text, partial(self._switch, name), "L" if name == "lens" else "")
            self._switches[name].setCheckable(True)
        tip = "Keep this model on the canvas and under Compare, beside the next"
        self.keep = add(menu, "&Keep Fit", lambda: parts.series.keep(parts.live.result()), "Ctrl+P", self._has_fit, tip)
        menu.addSeparator()
        for index in filter(parts.tabs.isTabVisible, range(parts.tabs.count())):
            add(menu, parts.tabs.tabText(index), partial(parts.show_tab, index), f"Alt+{index + 1}")
        menu.addSeparator()
        themes, group = menu.addMenu("&Theme"), QActionGroup(self)
        for name, text in THEMES.items():
            theme = add(themes, f"&{text}", partial(_choose_theme, name))
            theme.setCheckable(True)
            theme.setChecked(name == QSettings().value("theme", "system"))
            group.addAction(theme)

    def _compute_column(self) -> None:
        ask_for_expression(self._window, self._parts.changes, lambda choice, _: choice)

    def _has_fit(self) -> bool:
        return self._parts.live.fit is not None

    def _has_points(self) -> bool:
        return self._document.project.sheet.size > 0

    def _has_selection(self) -> bool:
        return len(self._document.selection) > 0

    def _toggle_exclusion(self) -> None:
        document = self._document
        if document.project.sheet.status_at(document.selection[:: 1 + len(document.selection) // 10_000]).all():
            self._parts.changes.mark_selection("Include Points", None)
        else:
            self._parts.changes.mark_selection("Exclude Points", EXCLUDED)

    def _switch(self, name: str) -> None:
        self._document.set_display(name, self._switches[name].isChecked())

    def _list_recent(self, menu: QMenu) -> None:
        menu.clear()
        for path in recent_files():
            self._add(menu, str(path).replace("&", "&&"), partial(self._parts.opener.open, path))
        if menu.isEmpty():
            menu.addAction("No Recent Files").setEnabled(False)

    def _refresh(self) -> None:
        for action, condition in self._conditions:
            action.setEnabled(bool(condition()))
        for name, action in self._switches.items():
            action.setChecked(getattr(self._document.project.view, name))
        self._tools[self._parts.gestures.tool].setChecked(True)
        history = self._document.history
        for action, verb, steps in ((self._undo, "&Undo", history.done), (self._redo, "&Redo", history.undone)):
            action.setText(f"{verb} {steps[-1].name}" if steps else verb)


def _choose_theme(name: str) -> None:
    QSettings().setValue("theme", name)
    apply_theme(name)
