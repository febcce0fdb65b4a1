"""Checks that an installed regapp has its command, icons, examples and manual."""

import json
import subprocess
import sys
from pathlib import Path

from PySide6.QtWidgets import QApplication, QToolBar

from regapp.app import configure
from regapp.assets import manual, resource
from regapp.files.examples import examples
from regapp.ui.window import Window

assert resource().is_relative_to(sys.prefix) and manual("methods.md").is_file()
command = [Path(sys.executable).with_name("regapp"), "fit", resource("examples", "baby_weight.csv"), "--json"]
assert json.loads(subprocess.check_output(command))["n"] == 14

application = QApplication([])
configure(application)
window = Window()
window.show()
window.opener.open_example(examples()[0])
window.live.summary.changed.connect(lambda: application.exit() if window.live.summary.value else None)
window.tasks.failed.connect(lambda _: application.exit(1))
assert application.exec() == 0
assert window.live.summary.value.statistics.n == 14
icons = [action.icon() for action in window.findChild(QToolBar).actions() if not action.isSeparator()]
assert not any(icon.pixmap(16).isNull() for icon in (window.windowIcon(), *icons))
window.close()
print("The installed wheel works.")
