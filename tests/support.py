"""Tiny data, tiny models and ways to run things in another process."""

import csv
import json
import os
import random
import subprocess
import sys
import textwrap

import torch
from hypothesis import strategies as st

from yanwai.modeling import (
    IndRNNForSequenceClassification,
    MPOABertForSequenceClassification,
    MPOAForSequenceClassification,
)

LABELS = ["negative", "neutral", "positive"]
ARCHITECTURES = ["indrnn", "mpoa", "mpoa_bert"]
TEXTS = ["好", "房间很宽敞，但前台爱答不理", "这家店的米饭太难吃了，再也不来了[怒]", "会议改到周四下午三点"]
TINY = {
    "epochs": 3,
    "batch_size": 16,
    "learning_rate": 0.02,
    "model": {"embedding_size": 16, "hidden_size": 16, "classifier_dropout": 0.0, "hidden_dropout": 0.0},
}

_THINGS = "房间 米饭 手机 客服 衣服 电影 快递 耳机 面条 酒店".split()
_OPENINGS = ["", "今天的", "这家的", "昨天那个", "我觉得"]
_VERDICTS = {
    "negative": ["太差了", "很糟糕", "让人失望", "真垃圾"],
    "neutral": ["在三楼", "编号是七", "周四开始", "共有两个"],
    "positive": ["太棒了", "很满意", "非常喜欢", "真不错"],
}


def labelled_rows(count=150, seed=0, names=LABELS):
    rows = [
        {"text": opening + thing + verdict, "label": name}
        for label, name in zip(LABELS, names, strict=True)
        for opening in _OPENINGS
        for thing in _THINGS
        for verdict in _VERDICTS[label]
    ]
    return random.Random(seed).sample(rows, count)


def write_csv(path, rows, encoding="utf-8", delimiter=","):
    if isinstance(rows[0], dict):
        rows = [list(rows[0]), *(row.values() for row in rows)]
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows(rows)
    return path


def read_lines(text):
    return [json.loads(line) for line in text.splitlines()]


def tiny_model(architecture, vocab_size=40, labels=LABELS, **options):
    torch.manual_seed(0)
    model_class = {
        "indrnn": IndRNNForSequenceClassification,
        "mpoa": MPOAForSequenceClassification,
        "mpoa_bert": MPOABertForSequenceClassification,
    }[architecture]
    if architecture == "mpoa_bert":
        options["encoder"] = tiny_encoder_options(vocab_size) | {"model_type": "bert"}
    if architecture != "indrnn":
        options["attention_size"] = 4
    sizes = {"vocab_size": vocab_size, "embedding_size": 8, "hidden_size": 6}
    return model_class(model_class.config_class(id2label=dict(enumerate(labels)), **sizes | options)).eval()


def tiny_encoder_options(vocab_size):
    sizes = {"hidden_size": 8, "num_hidden_layers": 3, "num_attention_heads": 2, "intermediate_size": 16}
    return sizes | {"vocab_size": vocab_size, "max_position_embeddings": 34}


def run_python(code, *arguments, without=(), env=None, stdin=None):
    """Run code in a new process, in which the packages in `without` cannot be found."""
    script = f"import sys; sys.modules.update(dict.fromkeys({list(without)!r}))\n{textwrap.dedent(code)}"
    done = run_process([sys.executable, "-c", script, *arguments], env=env, stdin=stdin)
    assert done.returncode == 0, done.stderr.decode()[-3000:]
    return done.stdout.decode()


def run_process(command, env=None, stdin=None, **options):
    environment = os.environ | (env or {})
    return subprocess.run(
        list(map(str, command)), env=environment, input=stdin, capture_output=True, timeout=300, **options
    )


YANWAI = [sys.executable, "-m", "yanwai"]

_PARTS = [
    *"好不差體@#/:：[]&;。.… \n\r\t\u200b\ufeff\ud83dＡa1👍🏻❤\ufe0f\u200d",
    "http://",
    "t.cn",
    "&amp;",
    "&#10;",
    "回复",
    "[赞]",
]
social_text = st.lists(st.sampled_from(_PARTS) | st.characters(), max_size=30).map("".join)
