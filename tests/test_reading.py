import datetime
import json
from pathlib import Path

import pandas as pd
import pytest
import xlsxwriter
from datasets import ClassLabel, Dataset, DatasetDict
from support import labelled_rows, write_csv

from yanwai import InputError
from yanwai.tables.examples import read_examples
from yanwai.tables.reading import read_table
from yanwai.tables.splits import training_splits

ROWS = [["id", "评论内容", "情绪标签"], ["001", "味道很好,下次再来", "好评"], ["002", '太慢了\n说是"马上"到', "差评"]]


def rows_of(path, **options):
    table = read_table(path, options)
    return [table.columns, *map(list, zip(*table.read(*range(len(table.columns))), strict=True))]


def saved(tmp_path, content, name="data.csv"):
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return tmp_path / name


def workbook(path, **sheets):
    with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for index, row in enumerate(rows):
                sheet.write_row(index, 0, row)
    return path


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gb18030", "utf-16"])
@pytest.mark.parametrize("delimiter", ",;\t")
def test_encodings_and_separators(tmp_path, encoding, delimiter):
    rows = [*ROWS, ["003", "好吃😋", "好评"]]
    assert rows_of(write_csv(tmp_path / "data.csv", rows, encoding, delimiter)) == rows


def test_big5(tmp_path):
    rows = [["評論"], ["這家餐廳的服務很好，下次還會再來"], ["等了一個小時，東西都涼了"]]
    assert rows_of(write_csv(tmp_path / "data.csv", rows, "big5")) == rows


def test_chinese_after_a_long_ascii_start(tmp_path):
    rows = [["text"], *[["plain words"]] * 9000, ["味道很好，下次再来"]]
    assert rows_of(write_csv(tmp_path / "data.csv", rows, "gb18030")) == rows


def test_the_encoding_can_be_overruled(tmp_path):
    path = saved(tmp_path, "text\nまずい\n".encode("shift_jis"))
    assert rows_of(path, encoding="shift_jis") == [["text"], ["まずい"]]
    with pytest.raises(InputError, match="--encoding"):
        rows_of(path, encoding="utf-8")


@pytest.mark.parametrize(
    "content",
    [
        "id,text\r1,好\r2,差",
        "三月评论\n\nid,text\n1,好\n2,差\n",
        "评论,\n导出时间,2026-03-01\nid,text\n1,好\n2,差\n,\n,\n",
        "\nid,text\n1,好\n\n2,差\n\n",
        "sep=;\nid;text\n1;好\n2;差\n",
        'id, text\n1, "好"\n2, 差\n',
    ],
)
def test_titles_blank_lines_and_line_ends(tmp_path, content):
    assert rows_of(saved(tmp_path, content)) == [["id", "text"], ["1", "好"], ["2", "差"]]


@pytest.mark.parametrize(
    ("name", "content", "rows"),
    [
        ("a.csv", "text\n好,很好\n快,很快\n", [["text"], ["好,很好"], ["快,很快"]]),
        ("a.csv", 'text\n好\n\n""\n', [["text"], ["好"], [""], [""]]),
        ("a.csv", "text\n很好\n内容\n", [["text"], ["很好"], ["内容"]]),
        ("a.csv", "味道很好，下次再来\n太慢了\n", [["text"], ["味道很好，下次再来"], ["太慢了"]]),
        ("a.csv", "1,味道好\n0,太慢了\n", [["column_1", "column_2"], ["1", "味道好"], ["0", "太慢了"]]),
        ("a.tsv", 'id\ttext\n1\t"好\n2\t差\n', [["id", "text"], ["1", '"好'], ["2", "差"]]),
        ("a.txt", "好,很好\n\n差\u2028劲\r\n", [["text"], ["好,很好"], [""], ["差\u2028劲"]]),
        ("a.txt", "id\ttext\n1\t好\n", [["id", "text"], ["1", "好"]]),
        ("a.jsonl", '{"text": "好"}\n\n{"text": "差", "n": 1}\n', [["text", "n"], ["好", None], ["差", 1]]),
        ("a.json", '{"text": "好"}\n{"text": "差"}', [["text"], ["好"], ["差"]]),
        ("a.json", '["好", "差"]', [["text"], ["好"], ["差"]]),
        ("a.json", '{"total": 1,\n"data": [{"text": "好"}]}', [["text"], ["好"]]),
        ("a.json", '{"text": {"0": "好", "1": "差"}}', [["text"], ["好"], ["差"]]),
    ],
)
def test_shapes_of_text_files(tmp_path, name, content, rows):
    assert rows_of(saved(tmp_path, content, name)) == rows


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "", "is empty"),
        ("a.csv", 'id,text\n1,"好\n2,差\n', "line 2"),
        ("a.csv", "id,text\n1,好\n2,差,很差\n", "Row 3"),
        ("a.csv", "很好吃\n太慢了\n", "--no-header"),
        ("a.jsonl", '{"text": "好"}\n{"text": \n', "Line 2"),
        ("a.xlsx", b"PK\x03\x04cut", "workbook"),
        ("a.parquet", b"PAR1cut", "damaged"),
    ],
)
def test_broken_and_ambiguous_files_get_their_cause(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        rows_of(saved(tmp_path, content, name))


def test_a_workbook_keeps_its_types_and_empty_rows(tmp_path):
    rows = [["n", "text", "day"], [1, "好", datetime.date(2026, 3, 1)], [None] * 3, [2.5, "007", True]]
    assert rows_of(workbook(tmp_path / "a.xlsx", data=[["三月评论"], [], *rows], notes=[["说明"]])) == rows


def test_sheets_are_never_guessed_between(tmp_path):
    path = workbook(tmp_path / "a.xlsx", 一月=[["text"], ["好"]], 二月=[["text"], ["差"]])
    with pytest.raises(InputError, match=r"'一月', '二月'.*--sheet"):
        rows_of(path)
    assert rows_of(path, sheet="二月") == rows_of(path, sheet="2") == [["text"], ["差"]]


def test_an_old_workbook_opens_under_a_new_name(tmp_path):
    old = Path(__file__).with_name("old_format.xls").read_bytes()
    assert rows_of(saved(tmp_path, old, "a.xlsx")) == [["编号", "文本"], [1, "味道很好"]]


@pytest.mark.parametrize(
    "names", [("Review", "LABEL"), (" 微博正文", "情感 倾向"), ("顾客的话", "态度"), ("顾客的话", "评价")]
)
def test_columns_are_found_by_name_or_as_the_only_candidate(tmp_path, names):
    rows = labelled_rows(20, names=["差评", "中评", "好评"])
    table = [["编号", *names], *([index, *row.values()] for index, row in enumerate(rows))]
    examples = read_examples([write_csv(tmp_path / "a.csv", table)], {})
    assert list(zip(examples.texts, examples.labels, strict=True)) == [tuple(row.values()) for row in rows]


@pytest.mark.parametrize("names", [["text", "content"], ["标题", "详细描述"], ["text", "text"]])
def test_two_text_columns_are_never_guessed_between(tmp_path, names):
    path = write_csv(tmp_path / "a.csv", [[*names, "label"], ["味道很好", "下次再来吃", "1"]])
    with pytest.raises(InputError, match=f"--text-column.*{names[1]}"):
        read_examples([path], {})


def test_spellings_of_a_label_are_one_label_and_gaps_are_counted():
    labels = [1, 1.0, " 1", "1.0", "Positive", "positive", "positive. \0", None, " ", "x"]
    rows = [{"text": "好" if label != "x" else "http://t.cn/a", "label": label} for label in labels]
    examples = read_examples([rows], {})
    assert examples.labels == ["1"] * 4 + ["positive"] * 3
    assert examples.skipped == {"no_label": 2, "no_text": 1}


def test_the_validation_split_is_stratified_and_shares_no_text():
    rows = labelled_rows(300)
    splits = training_splits(rows + [row | {"text": row["text"] + " http://t.cn/a"} for row in rows], None, 0.2, 0)
    assert not {text.split()[0] for text in splits.train.texts} & {text.split()[0] for text in splits.validation.texts}
    assert len(splits.train) + len(splits.validation) == 600
    for label in splits.labels:
        assert splits.validation.labels.count(label) == pytest.approx(splits.train.labels.count(label) / 4, abs=3)


def test_training_never_opens_a_folders_test_file(tmp_path):
    write_csv(tmp_path / "train.csv", labelled_rows(30))
    (tmp_path / "dev.json").write_text(json.dumps(labelled_rows(9, seed=1)))
    saved(tmp_path, b"\xff\xfe\x00", "test.parquet")
    splits = training_splits(tmp_path, None, None, 0)
    assert (len(splits.train), len(splits.validation)) == (30, 9)


def test_a_datasets_folder_gives_its_labels_by_name(tmp_path):
    rows = Dataset.from_list(labelled_rows(30)).cast_column(
        "label", ClassLabel(names=["positive", "neutral", "negative"])
    )
    DatasetDict(train=rows, validation=rows).save_to_disk(tmp_path)
    assert training_splits(tmp_path, None, None, 0).train.labels == [row["label"] for row in labelled_rows(30)]


def test_a_name_that_is_no_file_goes_to_the_hub(monkeypatch):
    sets = {"owner/reviews": DatasetDict(train=Dataset.from_list(labelled_rows(30)))}
    monkeypatch.setattr("datasets.load_dataset", sets.__getitem__)
    assert training_splits("owner/reviews", None, None, 0).labels == ["negative", "neutral", "positive"]
    with pytest.raises(InputError, match="nor a Hub data set"):
        training_splits("owner/other", None, None, 0)
    with pytest.raises(InputError, match="No such file"):
        training_splits("owner/reviews.csv", None, None, 0)


def test_a_data_frame_is_a_table():
    assert rows_of(pd.DataFrame({"n": [1, 2], "text": ["好", None]})) == [["n", "text"], [1, "好"], [2, None]]
