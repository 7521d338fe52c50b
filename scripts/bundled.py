"""Rebuild the bundled models: vocabulary, vectors, teacher, its labels, students, cards. Run again, it goes on.

python scripts/bundled.py --data DIR --work DIR
"""

import json
from functools import cache
from pathlib import Path
from typing import Annotated, Any

import typer
from card_facts import bundled_sections
from corpus import read_rows
from int8 import quick_teacher
from lesson import build_lesson
from students import SETTINGS, train_student
from teacher import train_teacher
from transfer import transfer_texts
from vectors import build_tokenizer, write_vectors

import yanwai
from yanwai.files import staged
from yanwai.fingerprints import weights_fingerprint
from yanwai.publishing.cards import model_card
from yanwai.tokenization import YanwaiTokenizer
from yanwai.training.fitting import Lesson
from yanwai.training.teacher_cache import CachedTeacher

ROOT = Path(__file__).parents[1]
SCORED_SETS = ["weibo", "takeaway", "shopping", "implicit"]


def install(name: str, trained: Path, data: Path) -> None:
    """Copy a student into the package, halved in size and without its code, and write its record and card."""
    student, folder = yanwai.load(trained), ROOT / "src" / "yanwai" / "bundled" / name
    # Saved this way the file is float16, and still loads as float32.
    student.model.save_pretrained(
        folder, state_dict={key: value.half() for key, value in student.model.state_dict().items()}
    )
    student.tokenizer.save_pretrained(folder)
    for code in folder.glob("*.py"):
        code.unlink()

    student = yanwai.load(folder)
    scores = []
    for source in SCORED_SETS:
        result = yanwai.evaluate(read_rows(data, source, "test"), model=student)
        scores.append({"data": source, "split": "test", "macro_f1": result["macro_f1"], "accuracy": result["accuracy"]})
    record: dict[str, Any] = json.loads((trained / "fitted.json").read_text())
    record |= {
        "license": "apache-2.0",
        "scores": scores,
        "sections": bundled_sections(record["texts"]),
        "weights_fingerprint": weights_fingerprint(student.model),
    }
    with staged(folder.with_name("records") / f"{name}.json") as draft:
        draft.write_text(json.dumps(record, ensure_ascii=False, indent=1) + "\n", encoding="utf-8")
    with staged(ROOT / "model_cards" / f"{name}.md") as draft:
        draft.write_text(model_card(student.model, record), encoding="utf-8")


def main(
    data: Annotated[Path, typer.Option(help="The data sets; see docs/figures.md.")],
    work: Annotated[Path, typer.Option(help="A folder outside the repository, for every stage's result.")],
    without: Annotated[str | None, typer.Option(help="A trial: leave this set out, and install nothing.")] = None,
) -> None:
    if not (work / "tokenizer").exists():
        with staged(work / "tokenizer", folder=True) as draft:
            build_tokenizer(data).save_pretrained(draft)
    tokenizer = YanwaiTokenizer.from_pretrained(work / "tokenizer")
    if not (work / "vectors.txt").exists():
        with staged(work / "vectors.txt") as draft:
            write_vectors(data, tokenizer, draft)

    @cache
    def lesson() -> Lesson:
        teachers = [CachedTeacher(quick_teacher(folder), work / "labels") for folder in train_teacher(data, work)]
        return build_lesson(data, transfer_texts(data, tokenizer), teachers, without)

    for name in ["mpoa"] if without else SETTINGS:
        trained = work / (f"{name}-without-{without}" if without else name)
        if not (trained / "fitted.json").exists():
            train_student(name, data, work, lesson(), trained)
        if without:
            print(without, yanwai.evaluate(read_rows(data, without, "test"), model=trained)["macro_f1"])
        else:
            install(name, trained, data)


if __name__ == "__main__":
    typer.run(main)
