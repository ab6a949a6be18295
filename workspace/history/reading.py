"""How a workspace's file is to be read again."""

import json
from dataclasses import asdict

from pydantic import TypeAdapter, ValidationError

from data.options import ReadOptions
from problems import Problem
from workspace.access import Workspace
from workspace.storage.datasets import Upload, source_of
from workspace.storage.store import Store
from workspace.workspaces import require_own_data

OPTIONS = TypeAdapter(ReadOptions)


def options_to_json(options: ReadOptions) -> str:
    return json.dumps(asdict(options))


def options_from_json(text: str) -> ReadOptions:
    try:
        options = OPTIONS.validate_json(text)
        rows = (
            options.header_row,
            options.last_row,
            options.first_year,
            *options.keep_rows,
            *options.skip_rows,
        )
        if all(0 <= (row or 0) < 2**31 for row in rows):
            return options
    except ValidationError:
        pass
    raise Problem(
        "The file cannot be read that way.", "Give a row or a year as a whole number, or leave it blank."
    )


def upload_of(store: Store, workspace: Workspace) -> Upload:
    """The original file, for someone who may have it read again."""
    require_own_data(workspace)
    upload, _ = source_of(store, workspace)
    if upload is None:
        raise Problem(
            "These data came to you without their original file.",
            "To read them another way, ask for the file and replace the data.",
        )
    return upload
