import json
import socket
import subprocess
import sys
import time
from resource import RLIMIT_FSIZE, getrlimit, setrlimit

import numpy as np
import pytest
import torch
from safetensors.torch import load_file
from support import LABELS, TEXTS, TINY, YANWAI, labelled_rows, run_process, write_csv
from transformers import BertConfig, BertForSequenceClassification

import yanwai
from yanwai.inference.pipeline import SentimentPipeline
from yanwai.training import distillation, fitting

TINY_TOML = "epochs = {}\nbatch_size = 16\npatience = 99\n[model]\nembedding_size = 16\nhidden_size = 8\n"


def weights(folder):
    return load_file(folder / "model.safetensors")


@pytest.mark.parametrize("architecture", ["indrnn", "mpoa"])
def test_a_new_model_learns_and_keeps_its_labels(tmp_path, architecture):
    rows = labelled_rows(300, names=["差评", "中评", "好评"])
    record = yanwai.train(
        rows[:270],
        tmp_path,
        validation=rows[270:],
        architecture=architecture,
        config=TINY | {"batch_size": 32, "epochs": 6},
    )
    classify = yanwai.load(tmp_path)
    assert classify.labels == ["差评", "中评", "好评"]
    assert [entry["label"] for entry in classify(["房间太棒了", "房间太差了"])] == ["好评", "差评"]
    assert record["macro_f1"] > 0.9 < record["baseline_macro_f1"]
    assert ("penalty" in record["curves"][0]) == (architecture == "mpoa")
    assert record == json.loads((tmp_path / "training_run.json").read_bytes())
    assert {"seed", "settings", "data_fingerprint", "versions", "best_epoch"} <= record.keys()
    assert not [path for path in tmp_path.iterdir() if path.is_dir() or str(tmp_path).encode() in path.read_bytes()]


@pytest.mark.parametrize(("keep_best", "epochs", "kept"), [(True, 2, 1), (False, 4, 4)])
def test_the_best_epoch_is_kept_or_else_the_last(tmp_path, keep_best, epochs, kept):
    # At this rate no epoch changes a prediction, so none is better than the first.
    config = TINY | {"epochs": 4, "patience": 1, "keep_best": keep_best}
    config |= {"learning_rate": 1e-9, "embedding_learning_rate": 0}
    record = yanwai.train(labelled_rows(), tmp_path, architecture="indrnn", config=config)
    assert (len(record["curves"]), record["best_epoch"]) == (epochs, kept)


def test_the_same_seed_gives_the_same_weights(tmp_path):
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        yanwai.train(labelled_rows(), tmp_path / name, architecture="mpoa", seed=seed, config=TINY | {"epochs": 1})
    files = [(tmp_path / name / "model.safetensors").read_bytes() for name in "abc"]
    assert files[0] == files[1] != files[2]


def test_the_default_fine_tunes_the_bundled_model(tmp_path, cli, bundled):
    rows = labelled_rows(90, names=["差评", "中评", "好评"]) + [
        {"text": f"蝾螈{n}号踩雷", "label": "差评"} for n in range(12)
    ]
    (tmp_path / "a.toml").write_text('epochs = 1\n[tokenizer]\nuser_words = ["号踩雷"]', encoding="utf-8-sig")
    result = cli(
        "train",
        write_csv(tmp_path / "a.csv", [*rows, {"text": "好", "label": ""}]),
        "-o",
        tmp_path / "m",
        "--config",
        tmp_path / "a.toml",
    )
    assert (result.status, result.err) == (0, "")
    assert all(part in result.out for part in ("SVM", "Starting model", "1 without a label"))
    assert yanwai.load(tmp_path / "m").tokenizer.tokenize("蝾螈号踩雷") == ["蝾螈", "号踩雷"]
    assert "蝾螈" not in bundled.tokenizer.get_vocab()


@pytest.mark.parametrize("start", ["indrnn", "mpoa"])
@pytest.mark.parametrize("names", [[1, 0, 0], ["怒", "无", "喜"]])
def test_fine_tuning_takes_any_labels(tmp_path, start, names):
    rows = labelled_rows(120, names=names)
    record = yanwai.train(rows, tmp_path, from_model=start, config={"epochs": 1})
    assert record["starting_macro_f1"] is None
    assert yanwai.load(tmp_path)("这个东西太垃圾了")[0]["label"] == str(names[0])


def test_a_backbone_trains_and_its_checkpoint_stands_alone(tmp_path, encoder_folder):
    record = yanwai.train(
        labelled_rows(300),
        tmp_path,
        backbone=str(encoder_folder),
        config={"epochs": 8, "learning_rate": 0.003, "batch_size": 16},
    )
    assert record["macro_f1"] > 0.6
    saved, original = weights(tmp_path), weights(encoder_folder)
    for layer, is_frozen in ((0, True), (2, False)):
        name = f"encoder.layer.{layer}.output.dense.weight"
        assert torch.equal(saved[f"model.backbone.{name}"], original[name]) == is_frozen
    assert str(encoder_folder) not in (tmp_path / "config.json").read_text()
    assert yanwai.load(tmp_path)("很满意" * 100)[0]["label"] in LABELS


@pytest.mark.parametrize("header", ["3 4\n", ""])
def test_word_vectors_are_loaded_and_can_be_frozen(tmp_path, header):
    (tmp_path / "v.txt").write_text(f"{header}房間 1 2 3 4\n满意 -1 0 1 0\n罕见 0 1 0 1\n", encoding="utf-8")
    config = {
        "epochs": 1,
        "vectors": str(tmp_path / "v.txt"),
        "embedding_learning_rate": 0,
        "query_words": {"positive": ["满意"]},
    }
    yanwai.train(labelled_rows(), tmp_path / "m", architecture="mpoa", config=config)
    classify = yanwai.load(tmp_path / "m")
    room, rare = classify.model.get_input_embeddings().weight[classify.tokenizer("房间 罕见").input_ids].detach()
    torch.testing.assert_close(torch.cat([room, rare]) / room[0], torch.tensor([1.0, 2, 3, 4, 0, 1, 0, 1]))


def test_a_context_column_is_read(tmp_path):
    rows = [
        {"text": f"第{index}条", "topic": row["text"], "label": row["label"]}
        for index, row in enumerate(labelled_rows(300))
    ]
    assert yanwai.train(rows, tmp_path, architecture="indrnn", config=TINY, context_column="topic")["macro_f1"] > 0.8


@pytest.mark.parametrize(
    ("toml", "cause"),
    [
        ("epoch = 3", "did you mean 'epochs'"),
        ("epochs = '3'", "must be int"),
        ("epochs = 0", "above 0"),
        ("[model]\nhiden_size = 3", "did you mean 'hidden_size'"),
        ("[model]\npooling = 'mean'", "'max', 'attention'"),
        ("[tokenizer]\nsimplfy = false", "did you mean 'simplify'"),
        ("epochs 3", "line 1"),
        ("learning_rate = 1e30", "diverged"),
    ],
)
def test_bad_settings_get_one_line(tmp_path, refused, toml, cause):
    (tmp_path / "a.toml").write_text(toml)
    data = write_csv(tmp_path / "a.csv", labelled_rows())
    assert cause in refused(
        "train", data, "-o", tmp_path / "m", "--architecture", "indrnn", "--config", tmp_path / "a.toml"
    )
    assert not (tmp_path / "m" / "config.json").exists()


def test_bad_data_gets_one_line(tmp_path, refused):
    good, output = write_csv(tmp_path / "good.csv", labelled_rows()), tmp_path / "m"
    single = write_csv(tmp_path / "one.csv", labelled_rows(names="aaa"))
    assert "two labels" in refused("train", single, "-o", output)
    assert "label 'a'" in refused("train", good, "-o", output, "--validation", single)
    assert "no clear label column" in refused("train", write_csv(tmp_path / "b.csv", [["text"], ["好"]]), "-o", output)
    assert "no train split" in refused("train", tmp_path, "-o", output)


def test_a_model_in_the_output_folder_is_never_destroyed(tmp_path, checkpoints, refused):
    data = write_csv(tmp_path / "a.csv", labelled_rows())
    for flags in ([], ["--resume"]):
        assert "already holds a model" in refused("train", data, "-o", checkpoints["mpoa"], *flags)
        assert "not an empty folder" in refused("train", data, "-o", tmp_path, *flags)


def test_a_killed_run_resumes_to_the_weights_of_an_unbroken_one(tmp_path, cli, refused):
    (tmp_path / "a.toml").write_text(TINY_TOML.format(12))
    command = [
        "train",
        write_csv(tmp_path / "a.csv", labelled_rows(400)),
        "--architecture",
        "mpoa",
        "--config",
        tmp_path / "a.toml",
    ]
    with subprocess.Popen(list(map(str, [*YANWAI, *command, "-o", tmp_path / "killed"]))) as process:
        while process.poll() is None and not list(tmp_path.glob("killed/.unfinished/checkpoint-*/trainer_state.json")):
            time.sleep(0.01)
        time.sleep(0.02)
        process.kill()
    assert "--resume" in refused(*command, "-o", tmp_path / "killed")
    assert "other data or settings" in refused(*command, "-o", tmp_path / "killed", "--resume", "--seed", "5")
    assert (
        cli(*command, "-o", tmp_path / "killed", "--resume").status
        == cli(*command, "-o", tmp_path / "whole").status
        == 0
    )
    torch.testing.assert_close(weights(tmp_path / "killed"), weights(tmp_path / "whole"))


@pytest.mark.parametrize("room", [0.5, 1.5], ids=["weights", "optimizer"])
def test_a_full_disk_gets_one_line_and_the_run_goes_on_later(tmp_path, cli, refused, room):
    (tmp_path / "a.toml").write_text(TINY_TOML.format(1).replace("embedding_size = 16", "embedding_size = 1024"))
    data = write_csv(tmp_path / "a.csv", labelled_rows())
    command = ["train", data, "--architecture", "indrnn", "--config", tmp_path / "a.toml", "-o"]
    assert cli(*command, tmp_path / "whole").status == 0
    size, limits = (tmp_path / "whole" / "model.safetensors").stat().st_size, getrlimit(RLIMIT_FSIZE)
    setrlimit(RLIMIT_FSIZE, (int(room * size), limits[1]))
    try:
        assert "is the disk full?" in refused(*command, tmp_path / "cramped")
    finally:
        setrlimit(RLIMIT_FSIZE, limits)
    assert cli(*command, tmp_path / "cramped", "--resume").status == 0
    torch.testing.assert_close(weights(tmp_path / "cramped"), weights(tmp_path / "whole"))


def test_two_processes_agree_on_the_weights(tmp_path):
    (tmp_path / "a.toml").write_text("adversarial = 0.2\n" + TINY_TOML.format(2))
    script = tmp_path / "run.py"
    script.write_text(
        "import os, sys, pathlib, yanwai\n"
        "record = yanwai.train(sys.argv[1], sys.argv[2], architecture='mpoa', config=sys.argv[3])\n"
        "pathlib.Path(sys.argv[3] + os.environ['RANK']).write_text(record['weights_fingerprint'])\n"
    )
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    launcher = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1"]
    data = write_csv(tmp_path / "a.csv", labelled_rows())
    done = run_process([*launcher, f"--master-port={port}", script, data, tmp_path / "m", tmp_path / "a.toml"])
    assert done.returncode == 0, done.stderr.decode()[-3000:]
    saved = json.loads((tmp_path / "m" / "training_run.json").read_bytes())["weights_fingerprint"]
    assert (tmp_path / "a.toml0").read_text() == (tmp_path / "a.toml1").read_text() == saved


def test_a_stopped_distillation_does_not_ask_the_teacher_again(tmp_path, bundled, monkeypatch):
    options = {"teacher": bundled, "unlabelled": [*TEXTS, ""], "architecture": "mpoa", "config": TINY | {"epochs": 5}}
    with monkeypatch.context() as patch:
        patch.setattr(fitting.SentimentTrainer, "train", lambda *_, **__: sys.exit())
        with pytest.raises(SystemExit):
            yanwai.distill(labelled_rows(300), tmp_path, **options)
    monkeypatch.setattr(distillation.CachedTeacher, "_ask", None)
    record = yanwai.distill(labelled_rows(300), tmp_path, **options)
    assert record["distilled"]["unlabelled_texts"] == len(TEXTS)
    assert record["macro_f1"] > 0.8


def test_a_stock_transformer_can_teach_with_its_labels_in_another_order(tmp_path, encoder_folder, bert_tokenizer):
    model = BertForSequenceClassification(
        BertConfig.from_pretrained(encoder_folder, id2label=dict(enumerate(["好评", "差评", "中评"])))
    )
    model.classifier.bias.data = torch.tensor([9.0, 0, 0])
    teacher = SentimentPipeline(model=model, tokenizer=bert_tokenizer, device="cpu")
    config = TINY | {"teacher_weight": 1.0, "class_weights": 0}
    yanwai.distill(labelled_rows(), tmp_path / "a", teacher=teacher, architecture="indrnn", config=config)
    assert np.all(yanwai.load(tmp_path / "a").probabilities(TEXTS).argmax(axis=1) == LABELS.index("positive"))
    with pytest.raises(yanwai.InputError, match="teacher's labels"):
        yanwai.distill(labelled_rows(names="abc"), tmp_path / "b", teacher=teacher)
