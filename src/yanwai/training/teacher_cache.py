"""A teacher's outputs, kept on disk so that a stopped run goes on where it was."""

import copy
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from ..files import staged
from ..fingerprints import fingerprint, weights_fingerprint
from ..inference.loading import has_bfloat16
from ..inference.pipeline import Scores, SentimentPipeline
from ..progress import progress_bar

_SHARD_TEXTS = 2048
_FEATURES = 128


class CachedTeacher:
    """Gives a teacher's logits and a summary of its hidden states. Shards are named by the teacher and their texts."""

    def __init__(self, teacher: SentimentPipeline, folder: Path) -> None:
        self.folder = folder
        self.name = weights_fingerprint(teacher.model)
        self.teacher = copy.copy(teacher)
        if not teacher.is_small and has_bfloat16(teacher.device):
            self.teacher.model = copy.deepcopy(teacher.model).to(torch.bfloat16)

    def __call__(self, texts: Sequence[str], contexts: Sequence[str] | None = None) -> tuple[Scores, Scores]:
        """Give logits (texts, labels), with NaN where there is nothing to read, and features (texts, 128)."""
        shards = []
        with progress_bar("Asking the teacher", len(texts)) as bar:
            for start in range(0, len(texts), _SHARD_TEXTS):
                part = slice(start, start + _SHARD_TEXTS)
                shard = texts[part], contexts and contexts[part]
                path = self.folder / f"{fingerprint(self.name, *shard)}.npy"
                if not path.exists():
                    with staged(path) as draft:
                        np.save(draft, self._ask(*shard))
                shards.append(np.load(path))
                bar.update(len(shards[-1]))
        outputs = np.concatenate(shards).astype(np.float32)
        return outputs[:, :-_FEATURES], outputs[:, -_FEATURES:]

    def _ask(self, texts: Sequence[str], contexts: Sequence[str] | None) -> np.ndarray:
        outputs = np.full((len(texts), len(self.teacher.labels) + _FEATURES), np.nan, dtype=np.float16)
        projection = None
        for rows, inputs, output in self.teacher.run(texts, contexts, output_hidden_states=True):
            # The last layer alone knows little but the label; the upper half also knows what the text is about.
            mask = inputs["attention_mask"][:, None].float()
            layers = output.hidden_states[len(output.hidden_states) // 2 :]
            means = torch.cat([mask @ layer.float() for layer in layers], dim=1).mean(dim=1) / mask.sum(dim=2)
            if projection is None:
                # A fixed random projection keeps the similarities between texts, in a sixth of the space.
                width = means.shape[1]
                projection = np.random.default_rng(0).standard_normal((width, _FEATURES), np.float32) / width**0.5
            outputs[rows] = np.hstack([output.logits.float().cpu().numpy(), means.cpu().numpy() @ projection])
        return outputs


def whiten(features: Scores, components: int = 64) -> Scores:
    """Even out the teacher's main directions halfway, so that the student learns more than the first few."""
    centred = features - features.mean(axis=0)
    variances, directions = np.linalg.eigh(centred.T @ centred / len(centred))
    return centred @ (directions[:, -components:] / np.maximum(variances[-components:], 1e-8) ** 0.25)
