"""For a WSGI server of your choice: `fittingroom.wsgi:application`, with settings from the environment."""

from typing import Any

from fittingroom.__main__ import put_application_on_path


def _application() -> Any:
    put_application_on_path()
    from cli import imported

    return imported("commands.serve").wsgi_application()


application = _application()
