"""The texts that the teacher labels for the bundled students. It is slow, so each text is chosen to teach much."""

import random
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from composed import spans
from corpus import read_rows, read_split, read_unlabelled, read_written

from yanwai.tokenization import Cleaner, YanwaiTokenizer
from yanwai.tokenization.segmenting import cut

# The teacher reads the rows of these sets up to so many characters long.
WHOLE_SETS = {
    "weibo": 1000,
    "nlpcc": 100,
    "takeaway": 1000,
    "shopping": 100,
    "books": 64,
    "epidemic": 64,
    "brighter": 100,
}

_HAN = re.compile("[\u4e00-\u9fff]")
_SENTENCE = re.compile(r"[^。!?…; ~【】]+[。!?…;~]*")
_CLAUSE = re.compile(r"[^。!?…; ~【】,]+")


def clean_all(texts: Iterable[str]) -> list[str]:
    return [" ".join(line.split()) for line in Cleaner().clean_each(texts)]


def read_lexicon(data: Path) -> dict[str, str]:
    words, labels = read_split(data, "lexicon", "words")
    return dict(zip(clean_all(words), labels, strict=True))


def _pieces(texts: list[str], pattern: re.Pattern[str], shortest: int, longest: int) -> list[str]:
    found = dict.fromkeys(piece for text in texts for piece in pattern.findall(text))
    return [p for p in found if shortest <= len(p) <= longest and len(_HAN.findall(p)) > 0.6 * len(p)]


def _most_novel(texts: list[str], seen: Counter[str], characters: int) -> list[str]:
    """Take texts up to a budget, favouring those whose words the students have met least."""
    random.Random(0).shuffle(texts)
    words = [cut(text) for text in texts]
    chosen: dict[str, None] = {}
    for threshold in (0.16, 0.12, 0.09, 0.06, 0.04, 0.0):
        for text, found in zip(texts, words, strict=True):
            if text not in chosen and sum((3 + seen[word]) ** -0.5 for word in found) > threshold * (len(found) + 2):
                chosen[text] = None
                seen.update(found)
                characters -= len(text) + 2
                if characters < 0:
                    return list(chosen)
    return list(chosen)


def whole_rows(data: Path, name: str, *, read_by_teacher: bool = True) -> tuple[list[str], list[str]]:
    """Give the cleaned texts and the labels of the rows that the teacher reads, or of the longer ones."""
    rows = [row for row in read_rows(data, name) if (len(row["text"]) <= WHOLE_SETS[name]) == read_by_teacher]
    return clean_all(row["text"] for row in rows), [row["label"] for row in rows]


def transfer_texts(data: Path, tokenizer: YanwaiTokenizer) -> dict[str, list[str]]:
    """Give cleaned texts by their source. The first word of a name is the set that they come from."""
    texts = {name: whole_rows(data, name)[0] for name in WHOLE_SETS}
    texts["written"] = clean_all(read_written()[0])
    texts["weibo surprise"] = clean_all(
        row["text"] for row in read_rows(data, "emotions") if row["label"] == "surprise"
    )
    seen = Counter(word for source in texts.values() for text in source for word in cut(text))
    generator = random.Random(0)

    # Single words and short phrases teach what a word means where no sentence shows it.
    words = [token for token in tokenizer.get_vocab() if _HAN.search(token)]
    texts["words"] = list(dict.fromkeys([*words, *read_lexicon(data)]))
    texts["written clauses"] = _pieces([text for text in texts["written"] if "," in text], _CLAUSE, 4, 20)

    # Whole reviews are never neutral, but many of their parts are plain facts.
    for name, sentences, clauses in (("shopping", 16_000, 20_000), ("books", 4000, 4000)):
        reviews = whole_rows(data, name, read_by_teacher=False)[0]
        found, parts = _pieces(reviews, _SENTENCE, 8, 48), _pieces(reviews + texts[name], _CLAUSE, 3, 16)
        texts[f"{name} pieces"] = generator.sample(found, sentences) + generator.sample(parts, clauses)

    mixed = [text for text in dict.fromkeys(clean_all(read_unlabelled(data, "mixed"))) if 3 <= len(text) <= 64]
    texts["mixed"] = _most_novel(mixed, seen, 700_000)
    posts = _pieces(clean_all(read_unlabelled(data, "weibo_2020")), _SENTENCE, 8, 56)
    texts["weibo_2020"] = _most_novel(posts, seen, 1_500_000)

    for name, count in (("takeaway", 30_000), ("weibo", 45_000)):
        made = dict.fromkeys(clean_all(spans(read_split(data, name)[0], count, most_clauses=3)))
        texts[f"{name} spans"] = [text for text in made if 4 <= len(text) <= 60]
    return texts
