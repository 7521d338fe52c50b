import os
import tempfile

# Before any Hugging Face library reads them: tests use no network, no token and no cache of the user's.
_HOME = tempfile.TemporaryDirectory(prefix="yanwai-tests-")
os.environ.update(HF_HOME=_HOME.name, HF_HUB_OFFLINE="1", HF_HUB_DISABLE_TELEMETRY="1", OMP_NUM_THREADS="1")
os.environ.pop("HF_TOKEN", None)

from types import SimpleNamespace  # noqa: E402

import pytest  # noqa: E402
import torch  # noqa: E402
from hypothesis import HealthCheck, settings  # noqa: E402
from support import TEXTS, labelled_rows, tiny_encoder_options, tiny_model  # noqa: E402
from transformers import BertConfig, BertModel, BertTokenizer  # noqa: E402

import yanwai  # noqa: E402
from yanwai.cli.app import run  # noqa: E402
from yanwai.tokenization import YanwaiTokenizer  # noqa: E402

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=100, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def corpus():
    return TEXTS + [row["text"] for row in labelled_rows(600)]


@pytest.fixture(scope="session")
def tokenizer(corpus):
    return YanwaiTokenizer.from_corpus(corpus, min_count=1)


@pytest.fixture(scope="session")
def bert_tokenizer(corpus):
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sorted(set("".join(corpus)))]
    return BertTokenizer(vocab={token: index for index, token in enumerate(tokens)})


@pytest.fixture(scope="session")
def encoder_folder(tmp_path_factory, bert_tokenizer):
    folder = tmp_path_factory.mktemp("encoder")
    torch.manual_seed(0)
    BertModel(BertConfig(**tiny_encoder_options(len(bert_tokenizer)), initializer_range=0.2)).save_pretrained(folder)
    bert_tokenizer.save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def checkpoints(tmp_path_factory, tokenizer, bert_tokenizer):
    """An untrained checkpoint of each architecture."""
    folders = {}
    for name, own in (("indrnn", tokenizer), ("mpoa", tokenizer), ("mpoa_bert", bert_tokenizer)):
        folders[name] = tmp_path_factory.mktemp(name) / "model-v1.0"
        tiny_model(name, len(own)).save_pretrained(folders[name])
        own.save_pretrained(folders[name])
    return folders


@pytest.fixture(scope="session")
def bundled():
    return yanwai.load()


@pytest.fixture
def cli(capsys):
    def call(*arguments):
        capsys.readouterr()
        status = run(list(map(str, arguments)))
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err)

    return call


@pytest.fixture
def refused(cli):
    """Run a command that must fail with one line, and give the line."""

    def call(*arguments):
        result = cli(*arguments)
        assert (result.status, result.out, result.err.count("\n")) == (2, "", 1), result
        return result.err

    return call
