"""The bundled vocabulary, and its vectors: skip-gram plus the characters' BERT embeddings."""

from pathlib import Path

import numpy as np
from corpus import LOGIT_OFFSETS, read_split, read_unlabelled
from gensim.models import KeyedVectors, Word2Vec
from sklearn.decomposition import PCA
from teacher import BERT
from transformers import AutoModel, AutoTokenizer

from yanwai.tokenization import Cleaner, YanwaiTokenizer
from yanwai.tokenization.emoji_tags import emoji_tags
from yanwai.tokenization.vocabulary import choose_tokens

WIDTH = 128
WORDS = 44_000


def corpus_texts(data: Path) -> tuple[list[str], list[str]]:
    """Give the general texts, and the posts of 2020 without their many repeats."""
    general = [text for name in LOGIT_OFFSETS for text in read_split(data, name)[0]] + read_unlabelled(data, "mixed")
    return general, list({text[-30:]: text for text in read_unlabelled(data, "weibo_2020")}.values())


def build_tokenizer(data: Path) -> YanwaiTokenizer:
    general, posts = corpus_texts(data)
    blank = YanwaiTokenizer(tokens=[])
    counts = blank.count_words(general)
    counts += counts + counts  # so that one year's news does not fill the vocabulary
    counts.update(blank.count_words(posts))
    tags = sorted({tag for picture, tag in emoji_tags().items() if len(picture) == 1})
    return YanwaiTokenizer(tokens=[*choose_tokens(counts, WORDS, min_count=4), *tags])


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-6)


def _from_characters(tokens: list[str]) -> np.ndarray:
    table = AutoModel.from_pretrained(BERT).get_input_embeddings().weight.detach().numpy()
    pieces = AutoTokenizer.from_pretrained(BERT)(
        [token.strip("[]") or token for token in tokens], add_special_tokens=False
    ).input_ids
    table = table - table[[index for row in pieces for index in row]].mean(axis=0)
    sums = np.stack([table[row].sum(axis=0) for row in pieces])
    return _unit(PCA(WIDTH, random_state=0).fit_transform(_unit(sums)))


def write_vectors(data: Path, tokenizer: YanwaiTokenizer, output: Path) -> None:
    """Write a word2vec text file."""
    tokens = tokenizer.convert_ids_to_tokens(list(range(len(tokenizer))))
    names = np.array(tokens, dtype=object)
    sentences = []
    for texts in corpus_texts(data):
        for start in range(0, len(texts), 10_000):
            ids, lengths = tokenizer.encode_flat(texts[start : start + 10_000])
            sentences += [part.tolist() for part in np.split(names[ids], lengths.cumsum()[:-1])]
    sentences = [sentences[index] for index in np.random.default_rng(0).permutation(len(sentences))]
    learnt = Word2Vec(sentences, vector_size=WIDTH, sg=1, min_count=2, sample=1e-4, epochs=4, workers=1, seed=0).wv
    centre = learnt.vectors.mean(axis=0)
    skip_gram = _unit(np.stack([learnt[token] - centre if token in learnt else 0 * centre for token in tokens]))

    clean = Cleaner()
    kept = [index for index, token in enumerate(tokens) if clean(token) == token]
    vectors = KeyedVectors(WIDTH)
    vectors.add_vectors([tokens[index] for index in kept], (skip_gram + _from_characters(tokens))[kept].round(4))
    vectors.save_word2vec_format(str(output))
