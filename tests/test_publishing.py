import json
import shutil
import socket

import numpy as np
from huggingface_hub import ModelCard
from stand_in_hub import stand_in_hub
from support import TEXTS, TINY, YANWAI, labelled_rows, run_process, run_python, tiny_model

import yanwai
from yanwai.publishing.cards import model_card

PUSH_THREE_WAYS = """
    import transformers as hf, yanwai
    from yanwai.cli.app import run
    for index, folder in enumerate(sys.argv[2:]):
        assert run(["push", folder, f"me/cli-{index}"]) == 0
        model = hf.AutoModelForSequenceClassification.from_pretrained(folder)
        tokenizer = hf.AutoTokenizer.from_pretrained(folder)
        model.push_to_hub(f"me/model-{index}")
        tokenizer.push_to_hub(f"me/model-{index}")
        arguments = hf.TrainingArguments(f"{sys.argv[1]}/{index}", hub_model_id=f"me/trainer-{index}", use_cpu=True)
        [hf.Trainer, yanwai.SentimentTrainer][index % 2](model, arguments, processing_class=tokenizer).push_to_hub()
    assert yanwai.load("me/cli-0")("好") == yanwai.load(sys.argv[2])("好")
    assert run(["push", folder, "me/open", "--public"]) == 0
    assert run(["push", folder, "me/open"]) == 2
"""
LOAD = """
    from transformers import pipeline
    for name in sys.argv[2:]:
        print(pipeline("text-classification", model=name, trust_remote_code=True)(sys.argv[1])[0]["score"])
"""


def test_every_way_of_pushing_leaves_a_repository_that_loads_without_yanwai(checkpoints, tmp_path):
    folders = [shutil.copytree(folder, tmp_path / name) for name, folder in checkpoints.items()]
    for name in ("train.csv", "optimizer.pt", "training_run.json"):
        (folders[0] / name).write_text("{}")
    names = [f"me/{way}-{index}" for index in range(3) for way in ("cli", "model", "trainer")]
    with stand_in_hub() as hub:
        run_python(PUSH_THREE_WAYS, tmp_path, *folders, env=hub.env)
        printed = run_python(
            LOAD, TEXTS[1], *names, without=["yanwai"], env=hub.env | {"HF_HOME": str(tmp_path / "home")}
        )
    expected = np.repeat([yanwai.load(folder)(TEXTS[1])[0]["score"] for folder in folders], 3)
    np.testing.assert_allclose(list(map(float, printed.split())), expected, atol=1e-5)
    assert (hub.repos["me/cli-0"]["private"], hub.repos["me/open"]["private"]) == (True, False)
    files = hub.repos["me/cli-0"]["files"]
    assert {name for name in files if not name.endswith(".py")} == {
        "README.md",
        "config.json",
        "model.safetensors",
        "tokenizer_config.json",
        "vocab.json",
    }
    assert b'model="me/cli-0"' in files["README.md"]
    assert not [
        name
        for index in range(3)
        for name, data in hub.repos[f"me/cli-{index}"]["files"].items()
        if str(tmp_path).encode() in data
    ]


def test_a_missing_token_and_an_unreachable_hub_get_one_line(checkpoints, refused):
    assert "HF_TOKEN" in refused("push", checkpoints["indrnn"], "me/model")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        env = {
            "HF_ENDPOINT": f"http://127.0.0.1:{closed.getsockname()[1]}",
            "HF_TOKEN": "hf_test",
            "HF_HUB_OFFLINE": "0",
        }
        done = run_process([*YANWAI, "push", checkpoints["indrnn"], "me/model"], env=env)
    assert (done.returncode, done.stderr.count(b"\n")) == (2, 1)
    assert b"Cannot reach the Hub" in done.stderr


def test_a_trained_model_has_a_card_with_its_scores_until_its_weights_change(tmp_path):
    record = yanwai.train(labelled_rows(), tmp_path / "a", architecture="indrnn", config=TINY | {"epochs": 1})
    card = ModelCard.load(tmp_path / "a" / "README.md").data
    assert (card.language, card.pipeline_tag, len(card.widget)) == ("zh", "text-classification", 3)
    assert card.eval_results[0].metric_value == round(record["macro_f1"], 4)
    classify = yanwai.load(tmp_path / "a")
    classify.model.classifier.bias.data += 1
    classify.save_pretrained(tmp_path / "b")
    assert ModelCard.load(tmp_path / "b" / "README.md").data.eval_results is None


def test_labels_stay_text_in_a_card():
    assert "`<img src=x> # a`, `` b`c ``" in model_card(tiny_model("indrnn", labels=["<img src=x>\n# a", "b`c"]), {})


def test_onnx_gives_torchs_logits_where_torch_is_not_installed(tmp_path, cli, tokenizer):
    tiny_model("indrnn", len(tokenizer), bidirectional=False, pooling="attention").save_pretrained(tmp_path / "tiny")
    tokenizer.save_pretrained(tmp_path / "tiny")
    models = ["indrnn", "mpoa", tmp_path / "tiny"]
    for index, model in enumerate(models):
        result = cli("export", model, "-o", tmp_path / str(index))
        assert (result.status, result.err) == (0, "")
    code = """
        import json, onnxruntime
        from transformers import AutoTokenizer
        for folder in sys.argv[2:]:
            tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=True)
            session = onnxruntime.InferenceSession(f"{folder}/model.onnx")
            batches = [tokenizer(texts, padding=True, return_tensors="np") for texts in json.loads(sys.argv[1])]
            print([row for batch in batches for row in session.run(None, dict(batch))[0].tolist()])
    """
    batches = [["好"], [*TEXTS, TEXTS[1] * 40]]
    printed = run_python(code, json.dumps(batches), *(tmp_path / name for name in "012"), without=["torch", "yanwai"])
    for model, line in zip(models, printed.splitlines(), strict=True):
        np.testing.assert_allclose(json.loads(line), yanwai.load(model).logits(batches[0] + batches[1]), atol=1e-4)


def test_export_refuses_a_backbone_and_a_full_folder(tmp_path, checkpoints, refused):
    assert "distill" in refused("export", checkpoints["mpoa_bert"], "-o", tmp_path / "a")
    assert "not an empty folder" in refused("export", checkpoints["mpoa"], "-o", checkpoints["mpoa"])
