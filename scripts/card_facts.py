"""What the cards in `model_cards/` say beyond a run's record."""

_DATA = """
Distilled from `google-bert/bert-base-chinese`, fine-tuned on a sample of the labelled sets below. The student learnt
from {texts:,} texts, sentences, clauses and single words; those without a label of their own are model-labelled by
that teacher. `scripts/bundled.py` rebuilds it. The weights are under Apache-2.0. Most of the sets state no terms,
so check that this suits your use.

| Name | Source, and who labelled it | Terms |
|---|---|---|
| weibo, epidemic | SMP2020-EWECT (usual and virus), HIT-SCIR; emotions mapped to polarity | none stated |
| nlpcc | NLPCC 2013 and 2014 Weibo emotion tasks, their organisers; mapped to polarity | none stated |
| brighter | SemEval-2025 Task 11 (BRIGHTER), Chinese, its organisers; mapped to polarity | CC BY 4.0 |
| takeaway, shopping | waimai_10k and online_shopping_10_cats, labels from SophonPlus/ChineseNlpCorpus | none stated |
| books | Douban book reviews, labels from dbiir/UER-py | none stated |
| written | `scripts/sentences`: model-written and model-labelled, by a large language model | Apache-2.0 |
| lexicon | NTUSD, National Taiwan University's NLP lab | MIT |
| unlabelled | COVID-19-Weibo-data; Weibo posts of Ciron; car forum posts of BDCI 2018 | mostly none stated |
| unlabelled | TV dialogue of CPED | Apache-2.0 |

`implicit` (SMP2019-ECISA, Shanxi University) was used for scoring only. The scores on takeaway and shopping are of a
choice between negative and positive. 229 of weibo's 4,626 test rows also stand in its published training split.
"""

_FAILURES = """
- Irony, and praise or blame that takes knowledge of the world, are often read by their surface words.
- A text that both praises and blames gets one label. There is no score for each aspect.
- Neutral means that no feeling shows. Mild reviews can land there, and reports of bad events often land in negative.
- The real text it learnt from is Mandarin from the mainland, up to 2025 and mostly before 2021. It knows later slang
  only from model-written sentences, and guesses Cantonese and other languages from their characters.
- It repeats the biases of social media. Do not use it alone to decide anything about a person.
"""

BACKBONE_SECTIONS = {
    "Recipe": """
The weights are not in the repository; `scripts/figures.py implicit` trains them. The backbone is the bundled models'
teacher: `google-bert/bert-base-chinese` after two rounds on the sets that their cards list. It was then trained with
`yanwai train implicit --backbone TEACHER --seed 0`, which freezes the embeddings and the lowest four layers.

`implicit` is SMP2019-ECISA, labelled by Shanxi University, in the organisers' split. It is **for research and
evaluation only**, and so is a model trained on it. 20 of its test rows also stand in its training split.
""",
    "Where it fails": """
It reads single sentences, without the posts around them that the labellers saw. It is hundreds of times slower than
the bundled models, and has learnt one data set's idea of neutral.
""",
}


def bundled_sections(texts: int) -> dict[str, str]:
    return {"Training data": _DATA.format(texts=texts), "Where it fails": _FAILURES}
