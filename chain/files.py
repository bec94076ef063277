"""Writing files that others may be reading, and reading files that others have written."""

import json
import uuid
from pathlib import Path
from typing import Any


def replace_whole(path: Path, content: bytes, *, executable: bool = False) -> None:
    """Readers see the old file or the whole new one, never a part."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.draft")
    try:
        draft.write_bytes(content)
        if executable:
            draft.chmod(0o755)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def read_json(path: Path, what: str, limit: int, failure: type[Exception], **options: Any) -> Any:
    """`what` names the kind of file in the messages of the `failure` that this raises."""
    try:
        with path.open("rb") as file:
            # A pipe or a device has no size to ask for.
            content = file.read(limit + 1)
        if len(content) > limit:
            raise failure(f"{path} is over a {what}'s limit of {limit // 1024**2} MiB")
        return json.loads(content, **options)
    except OSError as error:
        raise failure(f"cannot read {path}: {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        raise failure(f"{path} is not JSON: {error}") from error
