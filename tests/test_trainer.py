import numpy as np
import pytest
import torch
from datasets import Dataset
from support import LABELS, labelled_rows, tiny_model
from torch.nn.functional import cross_entropy
from transformers import TrainingArguments

import yanwai
from yanwai.training.batches import LengthBuckets, RowStore
from yanwai.training.calibration import calibrate
from yanwai.training.objectives import class_weights, similarity_loss, weighted_cross_entropy
from yanwai.training.optimizer import RowwiseAdamW, clip_gradients


@pytest.fixture
def dataset(tokenizer):
    rows = [{**tokenizer(row["text"]), "label": LABELS.index(row["label"])} for row in labelled_rows(30)]
    return Dataset.from_list(rows)


def test_all_thirty_validation_rows_are_scored_in_a_batch_of_128(tmp_path, tokenizer, dataset):
    arguments = TrainingArguments(tmp_path, per_device_eval_batch_size=128, max_steps=2, use_cpu=True)
    model = tiny_model("mpoa", len(tokenizer))
    trainer = yanwai.SentimentTrainer(model, arguments, train_dataset=dataset, processing_class=tokenizer)
    trainer.train()
    predicted = trainer.predict(dataset).predictions.argmax(axis=1)
    assert len(predicted) == 30
    assert trainer.evaluate(dataset)["eval_accuracy"] == pytest.approx(np.mean(predicted == np.array(dataset["label"])))
    assert not model.get_input_embeddings().sparse


def test_label_smoothing_keeps_the_penalty(tmp_path):
    model = tiny_model("mpoa")
    trainer = yanwai.SentimentTrainer(model, TrainingArguments(tmp_path, label_smoothing_factor=0.2, use_cpu=True))
    inputs = {"input_ids": torch.randint(1, 40, (3, 5)), "labels": torch.arange(3)}
    output = model(**inputs)
    expected = cross_entropy(output.logits, inputs["labels"], label_smoothing=0.2) + output.auxiliary_loss
    torch.testing.assert_close(trainer.compute_loss(model, inputs), expected)


def test_class_weights_and_focal_loss_follow_their_equations():
    logits, labels = torch.randn(4, 2), torch.tensor([0, 0, 0, 1])
    weights = class_weights(labels, 2, 1.0)
    torch.testing.assert_close(weights, torch.tensor([2 / 3, 2]))
    losses = cross_entropy(logits, labels, reduction="none")
    expected = (weights[labels] * (1 - (-losses).exp()) ** 2 * losses).mean()
    torch.testing.assert_close(weighted_cross_entropy(logits, labels, weights, gamma=2, smoothing=0), expected)


def test_features_that_differ_by_a_rotation_cost_nothing():
    features = torch.randn(20, 6)
    assert similarity_loss(features @ torch.linalg.qr(torch.randn(6, 6)).Q + 1, features) < 1e-5
    assert similarity_loss(torch.randn(20, 9), features) > 0.5


def test_buckets_hold_every_row_once_and_balance_on_request():
    rows = RowStore(
        Dataset.from_list([{"input_ids": [3] * (1 + n % 4), "labels": int(n < 100)} for n in range(1003)]), 0
    )
    order = LengthBuckets(rows, batch_size=10, seed=0, balanced=False)
    first = list(order)
    assert sorted(first) == list(range(1003))
    assert np.ptp(rows.encoded.lengths[first[:1000]].reshape(-1, 10), axis=1).mean() < 0.1
    order.set_epoch(1)
    assert list(order) != first
    assert rows.classes[list(LengthBuckets(rows, batch_size=10, seed=0, balanced=True))].mean() == pytest.approx(
        0.5, abs=0.05
    )


@pytest.mark.parametrize("sparse", [True, False])
def test_rowwise_updates_and_clipping_equal_adam_on_the_rows_in_use(sparse):
    ours, theirs = (
        torch.nn.Embedding.from_pretrained(torch.ones(5, 3), freeze=False, sparse=flag) for flag in (sparse, False)
    )
    pairs = [
        (ours, RowwiseAdamW([{"params": [ours.weight], "lr": 0.1, "rowwise": True}]), clip_gradients),
        (theirs, torch.optim.Adam(theirs.parameters(), lr=0.1), torch.nn.utils.clip_grad_norm_),
    ]
    for scale in (1, 0.01, 5):
        for table, optimizer, clip in pairs:
            optimizer.zero_grad()
            (scale * table(torch.tensor([1, 3, 1])).square().sum()).backward()
            clip(table.parameters(), 1.0)
            optimizer.step()
    torch.testing.assert_close(ours.weight, theirs.weight)


def test_calibration_undoes_overconfidence_inside_the_model(corpus):
    classify = yanwai.load()
    generator = np.random.default_rng(0)
    labels = np.array(
        [generator.choice(3, p=row / row.sum()) for row in classify.probabilities(corpus * 4).astype(float)]
    )
    before = classify.probabilities(corpus)
    for parameter in classify.model.classifier.parameters():
        parameter.data *= 3
    assert calibrate(classify.model, classify.logits(corpus * 4), labels) == pytest.approx(3, rel=0.1)
    assert abs(classify.probabilities(corpus) - before).max() < 0.04
