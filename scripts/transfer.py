"""The texts that the teacher labels for the bundled students. It is slow, so each text is chosen to teach much."""

import random
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from corpus import read_split, read_unlabelled

from yanwai.tokenization import Cleaner, YanwaiTokenizer
from yanwai.tokenization.segmenting import cut

# The teacher reads these sets whole. The longer reviews reach it only as sentences.
WHOLE_SETS = ["weibo", "nlpcc", "takeaway"]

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


def transfer_texts(data: Path, tokenizer: YanwaiTokenizer) -> dict[str, list[str]]:
    """Give cleaned texts by their source."""
    texts = {name: clean_all(read_split(data, name)[0]) for name in WHOLE_SETS}
    seen = Counter(word for source in texts.values() for text in source for word in cut(text))
    generator = random.Random(0)

    # Single words and short phrases teach what a word means where no sentence shows it.
    words = [token for token in tokenizer.get_vocab() if _HAN.search(token)]
    texts["words"] = list(dict.fromkeys([*words, *read_lexicon(data)]))

    # Whole reviews are never neutral, but many of their parts are plain facts.
    for name, sentences, clauses in (("shopping", 450_000, 200_000), ("books", 120_000, 40_000)):
        reviews = clean_all(read_split(data, name)[0])
        found, parts = _pieces(reviews, _SENTENCE, 8, 48), _pieces(reviews, _CLAUSE, 3, 16)
        texts[name] = generator.sample(found, sentences // 26) + generator.sample(parts, clauses // 10)

    mixed = [text for text in dict.fromkeys(clean_all(read_unlabelled(data, "mixed"))) if 3 <= len(text) <= 64]
    texts["mixed"] = _most_novel(mixed, seen, 550_000)
    posts = _pieces(clean_all(read_unlabelled(data, "weibo_2020")), _SENTENCE, 8, 56)
    texts["weibo_2020"] = _most_novel(posts, seen, 1_100_000)
    return texts
