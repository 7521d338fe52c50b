import json
import logging
import re

import numpy as np
import pytest
import torch
from sklearn.metrics import f1_score
from support import ARCHITECTURES, LABELS, TINY, labelled_rows, read_lines, write_csv

import yanwai
from yanwai.evaluation import figures
from yanwai.experiments import comparison
from yanwai.experiments.candidates import CANDIDATES, NAMES

SCRIPT = "<script>alert(1)</script>"


def test_figures_equal_those_of_scikit_learn(checkpoints):
    rows, classify = labelled_rows(), yanwai.load(checkpoints["indrnn"])
    result = yanwai.evaluate(rows, model=classify)
    predicted = [entry["label"] for entry in classify(row["text"] for row in rows)]
    assert result["macro_f1"] == pytest.approx(f1_score([row["label"] for row in rows], predicted, average="macro"))
    assert result["macro_f1_interval"][0] < result["macro_f1"] < result["macro_f1_interval"][1]


def test_calibration_error():
    bins = figures.calibration_bins(np.array([0.9, 0.9, 0.5, 0.5]), np.array([True, False, True, False]))
    assert figures.calibration_error(bins) == pytest.approx(0.2)


def test_usual_names_match_and_numbers_are_asked_about(tmp_path, cli, refused):
    named = write_csv(tmp_path / "a.csv", labelled_rows(names=["负面", "Neutral", "pos"]))
    numbered = write_csv(tmp_path / "b.csv", labelled_rows(names=[2, 0.0, 1]))
    assert "--labels" in refused("evaluate", numbered)
    result = json.loads(cli("evaluate", named, "--json").out)
    assert result == json.loads(cli("evaluate", numbered, "--json", "--labels", "2=negative, 0=中性,1=positive").out)
    assert result["accuracy"] > 0.8


def test_on_two_classes_the_model_chooses_between_them_and_says_so(tmp_path, cli):
    write_csv(tmp_path / "test.csv", labelled_rows(names=["negative", "positive", "positive"]))
    result = yanwai.evaluate(tmp_path)
    assert (result["labels"], result["unused_labels"], np.sum(result["confusion"])) == (LABELS[::2], ["neutral"], 150)
    assert "chose among" in cli("evaluate", tmp_path).out


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_a_report_stands_alone_and_shows_scripts_as_text(tmp_path, checkpoints, architecture):
    rows = [{"text": f"{SCRIPT}不好，但是😋", "label": label} for label in LABELS]
    yanwai.evaluate(rows, model=checkpoints[architecture], report=tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "<script" not in page
    assert not re.search(r'(src|href)="(?!data:)', page)
    assert "&lt;script&gt;alert" in re.sub("<[^>]*>", "", page)
    assert all(part in page for part in ("Confusion", "Calibration", "negation", "contrast", "emoji", "unknown words"))
    assert ("Recurrent weights" in page) == (architecture == "indrnn")


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_explanations_point_into_the_original_text(tmp_path, cli, checkpoints, architecture):
    text = f"@abc 房間很宽敞🦖{SCRIPT}"
    result = cli("explain", text, "", "--model", checkpoints[architecture], "--html", tmp_path / "e.html")
    found, empty = read_lines(result.out)
    assert (empty["prediction"], empty["tokens"]) == (None, [])
    assert found["prediction"] == yanwai.load(checkpoints[architecture])(text)[0]["label"]
    ends = [0, *(token["end"] for token in found["tokens"])]
    assert all(end <= token["start"] for end, token in zip(ends, found["tokens"], strict=False))
    assert all(
        text[token["start"] : token["end"]] == token["text"] and list(token["weights"]) == LABELS
        for token in found["tokens"]
    )
    assert "<script" not in (tmp_path / "e.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", ["indrnn", "mpoa"])
def test_each_polarity_finds_its_own_clause(name):
    for text in ("环境非常漂亮，服务太糟糕了", "服务太糟糕了，环境非常漂亮"):
        (found,) = yanwai.explain(text, model=name)
        for label, clause in (("positive", "环境非常漂亮"), ("negative", "服务太糟糕了")):
            assert max(found["tokens"], key=lambda token: token["weights"][label])["text"] in clause


def test_deciding_words_are_given_as_they_were_written(bundled):
    rows = yanwai.predict(["这个房间很垃圾", "這個房間很難聞", ""], model=bundled, evidence=True)
    assert "垃圾" in rows[0]["evidence"]
    assert "難聞" in rows[1]["evidence"]
    assert rows[2]["evidence"] is None


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_punctuation_is_a_deciding_word_only_where_there_is_no_other(checkpoints, architecture):
    rows = yanwai.predict(["，房间，，", "，"], model=checkpoints[architecture], evidence=True)
    assert set(rows[0]["evidence"]) <= set("房间 ")
    assert [bool(rows[0]["evidence"]), rows[1]["evidence"]] == [True, "，"]


def test_inspect_counts_what_is_there(tmp_path, cli):
    texts = ["好👍", "好👍", "看 http://t.cn/a", "@小明 #周末# 很好", "這個不錯", "蝾螈"]
    write_csv(tmp_path / "train.csv", [["text", "label"], *zip(texts, "abaaab", strict=True), ["", "a"]])
    write_csv(tmp_path / "test.csv", [["text", "label"], ["这个不错", "A"], ["别的", "b"]])
    result = yanwai.inspect(tmp_path)
    train = result["splits"]["train"]
    assert (train["labels"], train["skipped"], train["duplicates"], train["conflicts"]) == (
        {"a": 4, "b": 2},
        {"no_text": 1},
        1,
        1,
    )
    assert train["shares"] == {"emoji": 2 / 6} | dict.fromkeys(["urls", "names", "hashtags", "traditional"], 1 / 6)
    assert (result["overlap"], train["unknown_words"]) == ({"test in train": 1}, {"蝾螈": 1})
    assert "Suggested max_length" in cli("inspect", tmp_path).out


def test_every_candidate_runs_and_a_second_call_repeats_nothing(tmp_path, cli, monkeypatch, caplog):
    monkeypatch.setattr(logging.getLogger("transformers"), "propagate", True)
    data = write_csv(tmp_path / "a.csv", labelled_rows(60))
    (tmp_path / "v.txt").write_text("房间 1 2 3 4\n满意 -1 0 1 0\n", encoding="utf-8")
    (tmp_path / "a.toml").write_text('epochs = 1\nvectors = "v.txt"\n[model]\nhidden_size = 4')
    result = yanwai.compare(data, models="all", seeds=1, output=tmp_path, config=tmp_path / "a.toml")
    assert [row["model"] for row in result["models"]] == NAMES
    assert caplog.text == ""
    monkeypatch.setattr(comparison, "fit", None)
    shown = cli("compare", data, "--seeds", 1, "-o", tmp_path, "--config", tmp_path / "a.toml").out
    assert "textcnn" in shown
    assert len(list(tmp_path.glob("convergence-*.png"))) == 2


def test_compare_gives_the_deviation_over_seeds(tmp_path):
    config = {"epochs": 1, "model": {"hidden_size": TINY["model"]["hidden_size"]}}
    (row,) = yanwai.compare(labelled_rows(), models=["indrnn"], seeds=2, output=tmp_path, config=config)["models"]
    assert (row["macro_f1"], row["deviation"]) == pytest.approx((np.mean(row["scores"]), np.std(row["scores"], ddof=1)))


@pytest.mark.parametrize("name", [name for name, entry in CANDIDATES.items() if "encoder" in entry.model])
@torch.no_grad()
def test_baselines_do_not_depend_on_padding(name):
    model_class = CANDIDATES[name].model_class
    model = model_class(
        model_class.config_class(vocab_size=9, embedding_size=4, hidden_size=4, **CANDIDATES[name].model)
    ).eval()
    ids, types = torch.tensor([[3, 4, 2, 5, 0, 0]]), torch.tensor([[0, 0, 1, 1, 0, 0]])
    torch.testing.assert_close(
        model(ids, token_type_ids=types).logits, model(ids[:, :4], token_type_ids=types[:, :4]).logits
    )
