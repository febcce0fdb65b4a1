"""From a project to its results. The command and the window both come through here."""
