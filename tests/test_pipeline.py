import pickle

import numpy as np
import pandas as pd
import pytest
import torch
from datasets import Dataset
from support import ARCHITECTURES, TEXTS, run_python
from transformers import TextClassificationPipeline

import yanwai
from yanwai.inference.encoding import encode
from yanwai.inference.loading import BUNDLED


@pytest.mark.parametrize("name", ["indrnn", "mpoa"])
def test_bundled_models_read_plain_cases(name):
    classify = yanwai.load(name)
    assert isinstance(classify, TextClassificationPipeline)
    assert classify.model.dtype == torch.float32
    found = classify(["质量太差了，非常失望", "列车每天八点从北站发车", "太好吃了，下次还来", "質量太差了，非常失望"])
    assert [entry["label"] for entry in found] == ["negative", "neutral", "positive", "negative"]


def test_bundled_models_are_small_and_hold_no_code():
    assert sum(path.stat().st_size for path in BUNDLED.rglob("*.*")) < 30e6
    assert not list(BUNDLED.rglob("*.py"))


@pytest.mark.parametrize(
    "wrap",
    [tuple, iter, np.array, lambda x: pd.Series(x, index=[9, 7, 5, 3]), lambda x: Dataset.from_dict({"t": x})["t"]],
)
def test_any_iterable_gives_the_same_results(bundled, wrap):
    assert bundled(wrap(TEXTS)) == bundled(TEXTS)


def test_a_pipeline_is_copied_to_another_device_and_refuses_a_missing_one(bundled):
    assert yanwai.load(bundled) is yanwai.load(bundled, device="cpu") is bundled
    assert yanwai.load(bundled, device="meta").model.device.type == "meta"
    assert bundled.model.device.type == "cpu"
    with pytest.raises(yanwai.InputError, match="cannot be used"):
        yanwai.load(bundled, device="cuda:99")


@pytest.mark.parametrize("side", ["left", "right"])
def test_texts_are_cut_as_the_tokenizer_cuts_them(side):
    tokenizer, texts = yanwai.load().tokenizer, ["", "好", *TEXTS]
    tokenizer.truncation_side = side
    encoded = encode(tokenizer, texts, max_length=3)
    rows = [encoded.row(index)["input_ids"].tolist() for index in range(1, len(texts))]
    assert (encoded.lengths[0], rows) == (0, tokenizer(texts[1:], truncation=True, max_length=3).input_ids)


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_odd_values_keep_their_rows(checkpoints, architecture):
    classify = yanwai.load(checkpoints[architecture])
    found = classify(["", None, float("nan"), pd.NA, "http://t.cn/a", 666, "好\ud83d", "好"])
    assert [entry["label"] is None for entry in found] == [True] * 5 + [False] * 3
    assert found[-1] == pytest.approx(classify("好")[0], abs=1e-5)
    assert classify([]) == []


def test_a_trailing_newline_changes_nothing(bundled):
    assert bundled("不错\n") == bundled("不错\r\n") == bundled("不错")


@pytest.mark.parametrize("name", ["indrnn", "mpoa"])
def test_the_end_of_a_long_text_is_read(name):
    filler = "列车每天八点从北站发车。" * 420
    classify = yanwai.load(name)
    bad, good = classify([filler + "太垃圾了，非常失望，差评！", filler + "太棒了，非常满意，好评！"])
    assert (bad["label"], good["label"]) == ("negative", "positive")


@pytest.mark.parametrize("name", ["indrnn", "mpoa"])
def test_a_large_batch_gives_each_text_its_own_scores(name, corpus):
    classify = yanwai.load(name)
    alone = np.vstack([classify.probabilities([text]) for text in corpus[:40]])
    np.testing.assert_allclose(classify.probabilities(corpus)[:40], alone, atol=1e-5)


def test_one_huge_text_is_not_padded_against_short_ones(tokenizer):
    encoded = encode(tokenizer, ["好"] * 500 + ["很满意" * 10_000])
    assert [encoded.pad(rows)["input_ids"].shape for rows in encoded.batches(8192)] == [(1, 20_000), (500, 1)]


def test_a_text_past_the_limit_is_refused(bundled):
    with pytest.raises(yanwai.InputError, match="Text 2 has 100,001 characters"):
        bundled(["好", "好" * 100_001])


def test_options_mean_what_they_do_in_the_stock_pipeline(bundled):
    stock = TextClassificationPipeline(model=bundled.model, tokenizer=bundled.tokenizer, device="cpu")
    pair = {"text": "很满意", "text_pair": "房间"}
    for inputs, options in ((TEXTS[1], {"top_k": None}), (TEXTS, {"function_to_apply": "none"}), ([pair], {})):
        assert bundled(inputs, **options) == [pytest.approx(entry, abs=1e-4) for entry in stock(inputs, **options)]


def test_the_pipeline_pickles(bundled):
    assert pickle.loads(pickle.dumps(bundled))(TEXTS) == bundled(TEXTS)


def test_a_saved_bundled_model_works_without_yanwai(bundled, tmp_path):
    bundled.save_pretrained(tmp_path)
    code = """
        from transformers import pipeline
        print(pipeline("text-classification", model=sys.argv[1], trust_remote_code=True)(sys.argv[2])[0]["score"])
    """
    assert float(run_python(code, tmp_path, TEXTS[1], without=["yanwai"])) == pytest.approx(
        bundled(TEXTS[1])[0]["score"]
    )
    assert "SMP2020" in (tmp_path / "README.md").read_text(encoding="utf-8")


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_a_gpu_gives_the_scores_of_the_cpu(checkpoints, architecture):
    scores = [yanwai.load(checkpoints[architecture], device=name).probabilities(TEXTS) for name in ("cpu", "cuda")]
    np.testing.assert_allclose(*scores, atol=1e-3)
