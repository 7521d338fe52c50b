import csv
import datetime
import errno
import json
import os
import pty
import zipfile
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook
from support import TEXTS, YANWAI, read_lines, run_process, run_python, write_csv

import yanwai
from yanwai.inference import prediction
from yanwai.tables import workbook_writer
from yanwai.tables.reading import read_table

ADDED = ["prediction", "confidence", "p_negative", "p_neutral", "p_positive"]


def sheet_rows(path):
    return CalamineWorkbook.from_path(path).get_sheet_by_index(0, load_merged_cells=False).to_python()


def test_a_pipe_gets_json_lines(cli, bundled):
    result = cli("predict", *TEXTS)
    rows = read_lines(result.out)
    assert (result.status, result.err, list(rows[0])) == (0, "", ["text", *ADDED])
    for row, expected in zip(rows, bundled(TEXTS), strict=True):
        assert {"label": row["prediction"], "score": row["confidence"]} == pytest.approx(expected, abs=1e-5)


def test_empty_cells_keep_their_rows_and_odd_words_are_text(tmp_path, bundled):
    cells = ["", "   ", "https://t.cn/A6x", "NA", "null", "666", "None", "nan"]
    rows = yanwai.predict(input=write_csv(tmp_path / "a.csv", [["id", "text"], *enumerate(cells)]), model=bundled)
    assert [row["text"] for row in rows] == cells
    assert [row["prediction"] is None for row in rows] == [True] * 3 + [False] * 5


def test_ids_and_formulas_stay_text_in_a_workbook(tmp_path, bundled):
    cells = ["4987654321098767", "00123", "=1+1", "{=1+1}", "http://t.cn/a", "<r><t>x</t></r>", "<r>&</r>", "_x000D_"]
    source = write_csv(tmp_path / "a.csv", [["=id", "text"], *([cell, "好"] for cell in cells)])
    yanwai.predict(input=source, output=tmp_path / "b.xlsx", model=bundled)
    assert [row[0] for row in sheet_rows(tmp_path / "b.xlsx")] == ["=id", *cells]
    xml = zipfile.ZipFile(tmp_path / "b.xlsx").read("xl/worksheets/sheet1.xml")
    assert b"<f>" not in xml
    assert b"hyperlink" not in xml


@pytest.mark.parametrize(("guard", "mark"), [(True, "'"), (False, "")])
def test_csv_has_a_bom_and_guards_formulas(tmp_path, bundled, guard, mark):
    risky, safe = ["=1+1", "@小明 好", "-差评", "+a", "\t=1"], ["-5", "+3.5", "好=棒"]
    yanwai.predict(risky + safe, output=tmp_path / "a.csv", model=bundled, guard_formulas=guard)
    rows = list(csv.reader((tmp_path / "a.csv").read_text(encoding="utf-8").splitlines()))
    assert [row[0] for row in rows] == ["\ufefftext", *(mark + text for text in risky), *safe]


def test_types_survive_parquet_and_workbooks(tmp_path, bundled):
    moment = datetime.datetime(2026, 3, 1, 8, 30)
    columns = {"text": ["好", None], "n": pa.array([1, None], pa.int8()), "at": [moment, None], "ok": [True, False]}
    table = pa.table(columns | {"id": [2**60, 7], "price": [Decimal("1.50"), None], "tags": [["a"], []]})
    pq.write_table(table, tmp_path / "a.parquet")
    for name in ("b.parquet", "b.xlsx", "b.json"):
        yanwai.predict(input=tmp_path / "a.parquet", output=tmp_path / name, model=bundled)
    assert pq.read_table(tmp_path / "b.parquet").select(table.column_names).to_pylist() == table.to_pylist()
    assert pq.read_schema(tmp_path / "b.parquet").field("n").type == pa.int8()
    assert sheet_rows(tmp_path / "b.xlsx")[1][:7] == ["好", 1, moment, True, str(2**60), 1.5, '["a"]']
    assert json.loads((tmp_path / "b.json").read_bytes())[0]["at"] == "2026-03-01T08:30:00"


def test_a_parquet_column_gets_a_type_that_holds_its_late_values(tmp_path, bundled):
    rows = [{"text": "", "a": 1, "b": None, "c": 1}] * 5000 + [{"text": "好", "a": 1.5, "b": 2, "c": "无"}]
    yanwai.predict(rows, output=tmp_path / "a.parquet", model=bundled)
    first, *_, last = pq.read_table(tmp_path / "a.parquet", columns=["a", "b", "c"]).to_pylist()
    assert (first, last) == ({"a": 1.0, "b": None, "c": "1"}, {"a": 1.5, "b": 2, "c": "无"})


_cells = st.text(
    st.sampled_from('好差,;"\n\r\t =@<&_😋') | st.characters(categories=["L", "N", "P", "S"]), min_size=1, max_size=12
)


@pytest.mark.parametrize("suffix", [".csv", ".jsonl", ".json", ".parquet", ".xlsx"])
@settings(max_examples=25)
@given(texts=st.lists(_cells, min_size=1, max_size=5), number=st.floats(-1e12, 1e12))
def test_tables_make_the_round_trip(tmp_path, bundled, suffix, texts, number):
    path = tmp_path / f"out{suffix}"
    yanwai.predict([{"n": number, "text": text} for text in texts], output=path, model=bundled, guard_formulas=False)
    table = read_table(path, {})
    numbers, found = table.read(0, 1)
    assert (table.columns, found, list(map(float, numbers))) == (["n", "text", *ADDED], texts, [number] * len(texts))


def test_existing_and_repeated_columns_are_kept(tmp_path, bundled):
    (row,) = yanwai.predict(
        input=write_csv(tmp_path / "a.csv", [["text", "prediction", "x", "x"], "好旧12"]), model=bundled
    )
    assert list(row) == ["text", "prediction", "x", "x_2", *(f"{name}_2" for name in ADDED)]
    assert list(row.values())[:5] == ["好", "旧", "1", "2", "positive"]


def test_workers_give_the_rows_of_one_process(bundled, corpus):
    texts = [f"{corpus[index % 600]}{index}" for index in range(17_000)]
    assert yanwai.predict(texts, model=bundled, workers=2) == yanwai.predict(texts, model=bundled, workers=1)


def test_bad_outputs_are_refused_before_the_model_is_opened(tmp_path, refused):
    source = write_csv(tmp_path / "a.csv", [["text"], ["好" * 40_000]])
    (tmp_path / "link.csv").symlink_to(source)
    cases = {"a.csv": "also the input", "link.csv": "also the input", "a.csv/b.csv": "Cannot write", "b.doc": "format"}
    for name, cause in (cases | {"b.xlsx": "32,767"}).items():
        assert cause in refused("predict", "-i", source, "-o", tmp_path / name, "--model", "./none")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.csv", "link.csv"]


def test_too_many_rows_for_a_sheet_are_refused(tmp_path, refused, monkeypatch):
    monkeypatch.setattr(workbook_writer, "MAX_ROWS", 3)
    assert "holds 3 rows" in refused("predict", *TEXTS, "-o", tmp_path / "a.xlsx")


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".parquet"])
@pytest.mark.parametrize("failure", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space left on device")])
def test_a_failed_run_leaves_the_old_output(tmp_path, bundled, monkeypatch, suffix, failure):
    def fail_on_the_second_batch(classifier, evidence, sides, label=prediction._label):
        if len(sides[0]) == 1:
            raise failure
        return label(classifier, evidence, sides)

    monkeypatch.setattr(prediction, "_label", fail_on_the_second_batch)
    output = tmp_path / f"out{suffix}"
    output.write_text("old")
    with pytest.raises((KeyboardInterrupt, yanwai.InputError)):
        yanwai.predict(["好"] * 4097, output=output, model=bundled)
    assert [(path, path.read_text()) for path in tmp_path.iterdir()] == [(output, "old")]


def test_mistakes_get_one_line(tmp_path, refused):
    source = write_csv(tmp_path / "a.csv", [["id", "text"], [1, "好"]])
    assert "'id', 'text'" in refused("predict", "-i", source, "--text-column", "body")
    assert "No such file" in refused("predict", "-i", tmp_path / "none.csv")
    assert "put -i before it" in refused("predict", source)
    assert "device" in refused("predict", "好", "--device", "abacus")


def test_standard_input_in_a_c_locale_with_no_home_or_temporary_folder(tmp_path):
    nowhere = str(write_csv(tmp_path / "file", ["x"]) / "folder")  # not even root can write below a file
    env = {"LC_ALL": "C", "PYTHONIOENCODING": "ascii", "HOME": nowhere, "TMPDIR": nowhere, "HF_HOME": nowhere}
    code = "import tempfile; tempfile._candidate_tempdir_list = list; from yanwai.cli.app import main; main()"
    done = run_process(
        [YANWAI[0], "-c", code, "predict"], env=env, stdin="好吃😋，下次还来\n\n太难吃了\n".encode("gb18030")
    )
    assert (done.returncode, done.stderr) == (0, b"")
    rows = [(row["text"], row["prediction"]) for row in read_lines(done.stdout.decode("ascii"))]
    assert rows == [("好吃😋，下次还来", "positive"), ("", None), ("太难吃了", "negative")]


def test_a_terminal_gets_a_table_and_counts_and_obeys_no_markup():
    screen, terminal = pty.openpty()
    code = "import os; os.dup2(t := int(sys.argv[1]), 1); os.dup2(t, 2); os.execv(sys.argv[2], sys.argv[2:])"
    command = [YANWAI[0], "-c", f"import sys; {code}", terminal, *YANWAI, "predict", "[red]太棒了\x1b]0;x\x07"]
    assert run_process(command, env={"COLUMNS": "150"}, pass_fds=[terminal]).returncode == 0
    shown = os.read(screen, 1 << 16).decode()
    assert "[red]太棒了\\x1b]0;x\\x07" in shown
    assert "1 row: negative 0, neutral 0, positive 1" in shown


def test_help_needs_no_torch():
    code = """
        sys.argv = ["yanwai", "--help"]
        from yanwai.cli.app import main
        main()
    """
    assert "predict" in run_python(code, without=["torch", "transformers", "numpy"])
