"""The record of how a model was made, which cards and reports draw on."""

import json
from pathlib import Path
from typing import Any

from ..fingerprints import weights_fingerprint
from ..inference.loading import BUNDLED

RECORD = "training_run.json"


def read_record(model: Any) -> dict[str, Any]:
    """The record beside the model's files. Empty if there is none, or if the weights have changed since."""
    folder = Path(model.name_or_path)
    path = BUNDLED / "records" / f"{folder.name}.json" if folder.parent == BUNDLED else folder / RECORD
    if not model.name_or_path or not path.is_file():
        return {}
    record = json.loads(path.read_text(encoding="utf-8"))
    return record if record.get("weights_fingerprint") == weights_fingerprint(model) else {}
