"""The cheap model to beat: character 1-3-gram TF-IDF with a linear SVM."""

from dataclasses import dataclass
from typing import Any

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import f1_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from ..tables.examples import Examples

_MOST_CHARACTERS = 1000  # from the end of a text, so that a few huge ones do not set the cost


@dataclass
class LinearBaseline:
    pipeline: Any

    def predict(self, examples: Examples) -> list[str]:
        return self.pipeline.predict(_texts(examples)).tolist()

    def macro_f1(self, examples: Examples) -> float:
        return float(f1_score(examples.labels, self.predict(examples), average="macro"))


def linear_baseline(train: Examples) -> LinearBaseline:
    features = TfidfVectorizer(
        analyzer="char", ngram_range=(1, 3), min_df=2 if len(train) >= 100 else 1, sublinear_tf=True
    )
    svm = LinearSVC(C=0.5, class_weight="balanced", random_state=0)
    return LinearBaseline(make_pipeline(features, svm).fit(_texts(train), train.labels))


def _texts(examples: Examples) -> list[str]:
    pairs = zip(examples.contexts or [""] * len(examples), examples.texts, strict=True)
    return [f"{context} {text}".strip()[-_MOST_CHARACTERS:] for context, text in pairs]
