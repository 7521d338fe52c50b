"""The manual's examples, run as they are written."""

import ast
import re
import shlex
from dataclasses import fields
from pathlib import Path

import pytest
from support import labelled_rows, read_lines, run_python, write_csv

import yanwai

ROOT = Path(__file__).parents[1]


def blocks(page, language):
    return re.findall(f"^```{language}\n(.*?)^```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


@pytest.fixture
def users_folder(tmp_path, monkeypatch, bundled):
    monkeypatch.chdir(tmp_path)
    write_csv(tmp_path / "标注.csv", labelled_rows(60, names=["差评", "中评", "好评"]))
    yanwai.predict([{"评论内容": "物流很快"}], output="评论.xlsx", model=bundled)
    return tmp_path


@pytest.mark.parametrize("page", ["README.md", "README.zh.md"])
def test_the_readme(page, users_folder, cli):
    lines = [line for block in blocks(page, "sh") for line in re.split("\n| && ", block.strip())]
    commands = [shlex.split(line, comments=True) for line in lines]
    results = [cli(*command[1:]) for command in commands if command[0] == "yanwai" and command[1] != "push"]
    assert [(result.status, result.err) for result in results] == [(0, "")] * len(results)
    (shown,) = read_lines(blocks(page, "json")[0])
    assert read_lines(results[0].out) == [pytest.approx(shown, abs=1e-4)]

    *code, last = blocks(page, "python")[0].splitlines()
    call, promised = last.split("  # ")
    names = {}
    exec("\n".join(code), names)
    assert eval(call, names) == [pytest.approx(entry, abs=0.01) for entry in ast.literal_eval(promised)]


def test_the_python_page(users_folder):
    names = {}
    for code in blocks("docs/python.md", "python"):
        exec(code, names)
    assert names["rows"][0]["prediction"] == "positive"
    assert names["own"].tokenize("又踩雷了😭") == ["又", "踩雷", "了", "[泪]"]


def test_the_onnx_recipe_runs_without_torch(users_folder):
    yanwai.export("indrnn", "exported")
    printed = run_python(blocks("docs/deployment.md", "python")[0], without=["torch", "yanwai"])
    assert ast.literal_eval(printed) == ["positive", "negative"]


def test_the_ray_recipe_gives_the_output_of_one_process(bundled, tmp_path):
    # Without this file Ray asks the cloud providers' metadata addresses where it runs, even with its statistics off.
    (tmp_path / "ray_bootstrap_config.yaml").write_text("provider: {type: local}")
    start = "import ray\nray.init('local', num_cpus=2, include_dashboard=False, _node_ip_address='127.0.0.1')\n"
    env = {
        "HOME": str(tmp_path),
        "RAY_worker_niceness": "0",
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    }
    printed = run_python(start + blocks("docs/deployment.md", "python")[1], env=env)
    rows = ast.literal_eval(next(line for line in printed.splitlines() if line.startswith("[{")))
    assert [row["id"] for row in rows] == [1, 2, 3]
    for row, expected in zip(rows, bundled(row["text"] for row in rows), strict=True):
        assert (row["prediction"], row["confidence"]) == (
            expected["label"] or "",
            pytest.approx(expected["score"] or 0),
        )


def test_the_training_page_has_every_setting_and_a_valid_example(tmp_path):
    page = (ROOT / "docs/training.md").read_text(encoding="utf-8")
    assert [field.name for field in fields(yanwai.Settings) if not re.search(rf"`\[?{field.name}\]?`", page)] == []
    (tmp_path / "a.toml").write_text(blocks("docs/training.md", "toml")[0], encoding="utf-8")
    assert yanwai.Settings.read(tmp_path / "a.toml").tokenizer["user_words"] == ["踩雷", "绝绝子"]
