"""What a user of transformers can count on, with yanwai and without it."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from support import ARCHITECTURES, TEXTS, run_python, tiny_model
from transformers import AutoModel, AutoModelForSequenceClassification, Trainer, TrainingArguments, pipeline

import yanwai

RELEASED = Path(__file__).with_name("checkpoints")

WITHOUT_YANWAI = """
    import json, shutil, torch, transformers as hf
    texts, work, results = json.loads(sys.argv[1]), sys.argv[2], []
    for index, folder in enumerate(sys.argv[3:]):
        trust = {"trust_remote_code": True}
        config = hf.AutoConfig.from_pretrained(folder, **trust)
        tokenizer = hf.AutoTokenizer.from_pretrained(folder, **trust)
        inputs = tokenizer(texts, padding=True, return_tensors="pt")
        encoded = hf.AutoModel.from_pretrained(folder, **trust)(**inputs)
        assert encoded.last_hidden_state.shape == (*inputs.input_ids.shape, config.state_size)
        assert len(encoded.pooler_output) == len(texts)
        results.append(hf.pipeline("text-classification", model=folder, **trust)(texts, batch_size=3))

        model = hf.AutoModelForSequenceClassification.from_pretrained(
            folder, id2label=dict(enumerate("abcdef")), ignore_mismatched_sizes=True, **trust
        )
        rows = [{**tokenizer(text), "label": label} for label, text in enumerate(texts)]
        arguments = hf.TrainingArguments(work, num_train_epochs=40, learning_rate=0.02, save_strategy="no")
        trainer = hf.Trainer(model, arguments, train_dataset=rows, processing_class=tokenizer)
        trainer.train()
        assert trainer.predict(rows).predictions.shape == (len(texts), 6)
        trainer.save_model(f"{work}/saved")
        moved = shutil.move(f"{work}/saved", f"{work}/moved-{index}")
        again = hf.pipeline("text-classification", model=moved, **trust)
        assert [found["label"] for found in again(texts)] == list("abcd"), again(texts)
        assert again.model.config.label2id["f"] == 5
        hf.AutoModel.from_pretrained(moved, **trust)
    print(json.dumps(results))
"""


def test_checkpoints_load_train_and_move_where_yanwai_is_not_installed(checkpoints, tmp_path):
    printed = run_python(WITHOUT_YANWAI, json.dumps(TEXTS), tmp_path, *checkpoints.values(), without=["yanwai"])
    for folder, results in zip(checkpoints.values(), json.loads(printed.splitlines()[-1]), strict=True):
        assert results == [pytest.approx(expected, abs=1e-5) for expected in yanwai.load(folder)(TEXTS)]
    assert yanwai.load(tmp_path / "moved-1").labels == list("abcdef")


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_no_trust_flag_is_needed_after_importing_yanwai(checkpoints, architecture):
    folder = checkpoints[architecture]
    assert type(AutoModel.from_pretrained(folder)).__module__.startswith("yanwai.")
    stock = pipeline("text-classification", model=str(folder))(TEXTS)
    assert stock == [pytest.approx(expected, abs=1e-5) for expected in yanwai.load(folder)(TEXTS)]


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_the_encoder_alone_keeps_the_classifiers_weights(checkpoints, architecture):
    whole = AutoModelForSequenceClassification.from_pretrained(checkpoints[architecture])
    torch.testing.assert_close(
        AutoModel.from_pretrained(checkpoints[architecture]).state_dict(), whole.model.state_dict()
    )


def test_gradient_accumulation_equals_a_larger_batch(tmp_path):
    rows = [{"input_ids": torch.arange(3, 8) + index, "labels": index % 3} for index in range(8)]
    weights = []
    for size, steps in ((8, 1), (2, 4)):
        model = tiny_model("mpoa", embedding_dropout=0.0, hidden_dropout=0.0, classifier_dropout=0.0)
        options = {"per_device_train_batch_size": size, "gradient_accumulation_steps": steps, "max_grad_norm": 0}
        arguments = TrainingArguments(tmp_path, max_steps=1, optim="sgd", learning_rate=1.0, use_cpu=True, **options)
        Trainer(model, arguments, train_dataset=rows).train()
        weights.append(model.state_dict())
    torch.testing.assert_close(*weights)


@pytest.mark.parametrize("folder", sorted(RELEASED.glob("*/*/")), ids=lambda path: f"{path.parent.name}-{path.name}")
def test_released_checkpoints_give_their_recorded_logits(folder):
    expected = json.loads((folder / "logits.json").read_text(encoding="utf-8"))
    np.testing.assert_allclose(yanwai.load(folder).logits(list(expected)), list(expected.values()), atol=1e-5)


def test_code_in_a_checkpoint_runs_only_when_trusted(checkpoints, tmp_path, refused):
    folder = shutil.copytree(checkpoints["indrnn"], tmp_path / "model")
    for path in folder.glob("*.py"):
        path.write_text("raise SystemError('the code ran')")
    assert yanwai.load(folder)("好") == yanwai.load(checkpoints["indrnn"])("好")
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config | {"model_type": "another"}))
    assert "--trust-remote-code" in refused("predict", "好", "--model", folder)


def test_a_pickle_is_never_loaded(checkpoints, tmp_path, refused):
    folder = shutil.copytree(checkpoints["indrnn"], tmp_path / "model")
    torch.save(yanwai.load(folder).model.state_dict(), folder / "pytorch_model.bin")
    (folder / "model.safetensors").unlink()
    assert "safetensors" in refused("predict", "好", "--model", folder)


@pytest.mark.parametrize("name", ["model.safetensors", "config.json", "vocab.json"])
def test_a_truncated_checkpoint_is_refused(checkpoints, tmp_path, refused, name):
    folder = shutil.copytree(checkpoints["indrnn"], tmp_path / "model")
    (folder / name).write_bytes((folder / name).read_bytes()[:-40])
    assert str(folder) in refused("predict", "好", "--model", folder)


def test_a_missing_model_and_a_bare_encoder_are_refused(tmp_path, encoder_folder, refused):
    assert "no model folder" in refused("predict", "好", "--model", tmp_path / "none")
    assert "config.json is missing" in refused("predict", "好", "--model", tmp_path)
    assert "--backbone" in refused("predict", "好", "--model", encoder_folder)
