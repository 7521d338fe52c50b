import pytest
import torch
from support import ARCHITECTURES, tiny_model
from torch.nn.functional import cross_entropy, pad

from yanwai.modeling.layers import MaskedRNN, project
from yanwai.modeling.losses import orthogonal_penalty
from yanwai.modeling.recurrence import Recurrence

VARIANTS = [
    ("indrnn", {}),
    ("indrnn", {"bidirectional": False, "num_hidden_layers": 3, "pooling": "attention"}),
    ("mpoa", {}),
    ("mpoa", {"bidirectional": False, "num_branches": 1}),
    ("mpoa_bert", {}),
    ("mpoa_bert", {"use_lstm": True}),
]


def plain_recurrence(drive, memory):
    outputs = []
    for direction, (inputs, weight) in enumerate(zip(drive.chunk(len(memory), dim=2), memory, strict=True)):
        state, states = torch.zeros_like(inputs[0]), []
        for step in inputs.flip(0) if direction else inputs:
            state = torch.relu(step + weight * state)
            states.append(state)
        outputs.append(torch.stack(states[::-1] if direction else states))
    return torch.cat(outputs, dim=2)


@pytest.mark.parametrize("bidirectional", [False, True])
@pytest.mark.parametrize("steps", [1, 9])
def test_the_scan_equals_the_equation_in_values_and_gradients(bidirectional, steps):
    torch.manual_seed(0)
    layer = Recurrence(hidden_size=5, bidirectional=bidirectional).double()
    torch.nn.init.normal_(layer.weight)
    drive = torch.randn(steps, 3, 5 * len(layer.weight), dtype=torch.double, requires_grad=True)
    fast, plain = layer(drive.clone()), plain_recurrence(drive, layer.memory)
    torch.testing.assert_close(fast, plain)
    incoming = torch.randn_like(fast)
    gradients = [torch.autograd.grad(states, [drive, layer.weight], incoming) for states in (fast, plain)]
    torch.testing.assert_close(*gradients)


def test_the_masked_lstm_equals_a_packed_one():
    torch.manual_seed(0)
    masked, packed = MaskedRNN(input_size=4, hidden_size=3, bidirectional=True), torch.nn.LSTM(4, 3, bidirectional=True)
    for direction, ending in zip(masked.directions, ("", "_reverse"), strict=True):
        direction.load_state_dict({name: getattr(packed, name + ending) for name in direction.state_dict()})
    inputs, lengths = torch.randn(6, 2, 4), torch.tensor([6, 3])
    mask = torch.arange(6)[:, None] < lengths
    expected, _ = torch.nn.utils.rnn.pad_packed_sequence(
        packed(torch.nn.utils.rnn.pack_padded_sequence(inputs, lengths))[0]
    )
    torch.testing.assert_close(masked(inputs, mask)[mask], expected[mask])


def test_the_fast_projection_equals_the_plain_one():
    inputs, layer = torch.randn(30, 41, 8), torch.nn.Linear(8, 5)
    with torch.inference_mode():
        torch.testing.assert_close(project(inputs, layer)[0], layer(inputs))


def test_attention_equals_the_equation():
    attention = tiny_model("mpoa", attention_temperature=0.8).model.attention
    states = torch.randn(5, 1, 12)
    contexts, weights, _ = attention(states, torch.ones(5, 1, dtype=torch.bool))
    for branch, keys in enumerate(attention.keys(states[:, 0]).tanh().chunk(3, dim=1)):
        expected = (keys @ attention.queries[branch] / 0.8).softmax(dim=0)
        torch.testing.assert_close(weights[0, branch], expected)
        torch.testing.assert_close(contexts[0, branch], expected @ states[:, 0])


@pytest.mark.parametrize(("architecture", "options"), VARIANTS)
@pytest.mark.parametrize("side", ["left", "right"])
@torch.no_grad()
def test_prediction_does_not_depend_on_padding_or_batch_neighbours(architecture, options, side):
    model = tiny_model(architecture, **options)
    for name, parameter in model.named_parameters():
        if "bias" in name:
            parameter.normal_()
    rows = [torch.randint(1, 40, (length,)) for length in [1, 4, 50, *[20] * 20]]
    batch = torch.stack([pad(row, (50 - len(row), 0) if side == "left" else (0, 50 - len(row))) for row in rows])
    alone = torch.cat([model(row[None]).logits for row in rows])
    torch.testing.assert_close(model(batch, batch != 0).logits, alone, atol=1e-5, rtol=0)


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_embeddings_can_stand_for_ids(architecture):
    model, ids = tiny_model(architecture), torch.randint(1, 40, (2, 5))
    torch.testing.assert_close(model(inputs_embeds=model.get_input_embeddings()(ids)).logits, model(ids).logits)


@pytest.mark.parametrize(("architecture", "options"), VARIANTS)
def test_every_weight_gets_a_gradient_with_six_labels(architecture, options):
    model = tiny_model(architecture, labels="abcdef", **options).train()
    output = model(torch.randint(1, 40, (6, 5)), labels=torch.arange(6))
    output.loss.backward()
    assert output.logits.shape == (6, 6)
    assert [name for name, weight in model.named_parameters() if weight.grad is None] == []


def test_the_loss_holds_the_penalty():
    model = tiny_model("mpoa", penalty_weight=0.3, binding_weight=0.0)
    labels = torch.tensor([0, 2])
    output = model(torch.randint(1, 40, (2, 5)), labels=labels)
    assert output.penalty > 0
    torch.testing.assert_close(output.loss, cross_entropy(output.logits, labels) + 0.3 * output.penalty)


@pytest.mark.parametrize(
    ("kind", "value"), [("cosine", 0.5), ("off_diagonal", 0.5), ("frobenius", 0.75), ("query", 0.6)]
)
def test_penalties(kind, value):
    weights, queries = torch.tensor([[[1.0, 0.0], [0.5, 0.5]]]), torch.tensor([[2.0, 0.0], [-3.0, 4.0]])
    assert orthogonal_penalty(weights, queries, kind).item() == pytest.approx(value)


@pytest.mark.parametrize("pooling", ["max", "attention"])
@torch.no_grad()
def test_indrnn_evidence_adds_up_to_the_logits(pooling):
    model, ids = tiny_model("indrnn", pooling=pooling), torch.tensor([[3, 4, 3, 9], [5, 6, 0, 0]])
    output = model(ids, ids != 0, output_evidence=True)
    torch.testing.assert_close(output.evidence.sum(dim=2), output.logits - output.logits.mean(dim=1, keepdim=True))


@pytest.mark.parametrize(("frozen", "trained"), [(0, {0, 1, 2}), (2, {2}), (3, set())])
def test_lower_layers_of_the_backbone_freeze(frozen, trained):
    model = tiny_model("mpoa_bert", frozen_layers=frozen).model
    model.freeze_lower_layers()
    assert {
        index for index, layer in enumerate(model.backbone.encoder.layer) if layer.output.dense.weight.requires_grad
    } == trained
    assert model.get_input_embeddings().weight.requires_grad == (frozen == 0)


@pytest.mark.parametrize(
    ("options", "message"), [({"pooling": "mean"}, "one of max"), ({"format_version": 99}, "upgrade")]
)
def test_an_impossible_config_is_refused(options, message):
    with pytest.raises(ValueError, match=message):
        tiny_model("indrnn", **options)
