"""Pretrained word vectors, from a word2vec or GloVe text file or from a model's own table."""

from itertools import chain
from pathlib import Path

import numpy as np

from ..errors import InputError, first_line
from ..inference.pipeline import SentimentPipeline
from ..tables.decoding import open_text
from ..tokenization import Cleaner

Vectors = dict[str, np.ndarray]


def read_vectors(path: str, cleaner: Cleaner, wanted: set[str], most: int) -> Vectors:
    """Take the file's first `most` words, which are its commonest, and the wanted ones from the rest.

    Words are cleaned as texts are, so a file in Traditional characters or with capitals still matches.
    """
    vectors: Vectors = {}
    number = 0
    try:
        with open_text(Path(path).open("rb"), path) as file:
            first = file.readline()
            fields = first.split()
            has_header = len(fields) == 2 and all(map(str.isdigit, fields))
            width = int(fields[1]) if has_header else len(fields) - 1
            for number, line in enumerate(file if has_header else chain([first], file), start=1 + has_header):  # noqa: B007
                if line.isspace():
                    continue
                word, *numbers = line.rstrip().replace("\t", " ").rsplit(" ", width)
                word = word if word in wanted else cleaner(word)
                if word and " " not in word and word not in vectors and (len(vectors) < most or word in wanted):
                    vectors[word] = np.array(numbers, dtype=np.float32).reshape(width)
    except OSError as error:
        raise InputError(f"Cannot read the vectors in {path}: {error.strerror}.") from error
    except ValueError as error:
        raise InputError(f"{path} is not word2vec or GloVe text, near line {number}: {first_line(error)}") from error
    if not width or not wanted & vectors.keys():
        raise InputError(f"{path} has a vector for none of the data's words; it must be word2vec or GloVe text.")
    return vectors


def model_vectors(classifier: SentimentPipeline) -> Vectors:
    table = classifier.model.get_input_embeddings().weight.detach().cpu().numpy()
    return {token: table[index] for token, index in classifier.tokenizer.get_vocab().items()}
