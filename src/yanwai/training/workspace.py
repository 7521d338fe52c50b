"""A run's output folder: claimed before the work, resumable during it, and a model only at its end."""

import json
import shutil
from pathlib import Path
from typing import Any

from accelerate import PartialState

from ..errors import InputError
from ..files import PathLike, saving_weights
from ..inference.pipeline import SentimentPipeline
from ..progress import quiet_transformers
from ..publishing.cards import model_card
from ..publishing.records import RECORD
from .fitting import last_checkpoint


class Workspace:
    """The output folder, and the hidden folder in it that holds checkpoints and a teacher's outputs."""

    def __init__(self, output: PathLike, *, resume: bool) -> None:
        self.output = Path(output).expanduser()
        self.work = self.output / ".unfinished"
        self.resume = resume
        if (self.output / "config.json").exists():
            raise InputError(f"{output} already holds a model; give -o another folder, with --from {output} to go on.")
        # A run that was killed while it moved its files in has left some of them here.
        if self.output.exists() and not (resume and self.work.is_dir()):
            if not self.output.is_dir() or any(not path.name.startswith(".") for path in self.output.iterdir()):
                raise InputError(f"{output} already exists and is not an empty folder; give -o another folder.")
            if last_checkpoint(self.work):
                raise InputError(f"{output} holds an unfinished run; pass --resume, or give -o another folder.")

    def begin(self, identity: str) -> None:
        """Create the folders, and refuse to go on from the checkpoints of another run."""
        mark = self.work / "identity"
        if last_checkpoint(self.work) and mark.read_text() != identity:
            raise InputError(f"The run in {self.output} had other data or settings; resume with those, or change -o.")
        try:
            self.work.mkdir(parents=True, exist_ok=True)
            if not last_checkpoint(self.work):
                mark.write_text(identity)
        except OSError as error:
            raise InputError(f"Cannot write {self.output}: {error.strerror}.") from error

    def finish(self, classifier: SentimentPipeline, record: dict[str, Any]) -> None:
        """Save the model with its card and record. Its config comes last, since that marks a model."""
        processes = PartialState()
        processes.wait_for_everyone()
        if processes.is_main_process:
            draft = self.work / "final"
            with quiet_transformers(), saving_weights(self.output):
                classifier.model.save_pretrained(draft)
                classifier.tokenizer.save_pretrained(draft)
            (draft / RECORD).write_text(json.dumps(record, ensure_ascii=False, indent=1), encoding="utf-8")
            (draft / "README.md").write_text(model_card(classifier.model, record), encoding="utf-8")
            for path in sorted(draft.iterdir(), key=lambda path: path.name == "config.json"):
                path.replace(self.output / path.name)
            shutil.rmtree(self.work)
        processes.wait_for_everyone()
