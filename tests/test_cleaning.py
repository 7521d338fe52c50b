import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import social_text

from yanwai.tokenization import Cleaner
from yanwai.tokenization.segmenting import STOP_WORDS


@pytest.mark.parametrize(
    ("raw", "clean"),
    [
        ("&quot;好&quot;&amp;amp;快", '"好"&快'),
        ("\ufeff好\x00吃\ud83d", "好吃"),
        ("[赞]师傅很耐心[心]\u200b", "[赞]师傅很耐心[心]"),
        ("ＯＫ！真的？", "ok!真的?"),
        ("唉。。。算了......", "唉…算了…"),
        ("看http://t.cn/A6xYz太差了", "看 太差了"),
        ("同意//@小明:太差了//@abc_1：是的", "同意 太差了 是的"),
        ("回复@小明:谢谢你", "谢谢你"),
        ("@小明 今天真开心", "今天真开心"),
        ("@客服你们的东西太差了", "客服你们的东西太差了"),
        ("#今天很开心#出去玩", "今天很开心 出去玩"),
        ("這個軟體很難用", "这个软体很难用"),
        ("好👍🏻😭❤️", "好[赞][泪][心]"),
    ],
)
def test_cleaning(raw, clean):
    assert Cleaner()(raw) == clean


@pytest.mark.parametrize(
    ("switch", "text"),
    [
        ("decode_entities", "&amp;"),
        ("tag_emoji", "👍"),
        ("drop_invisible", "好\u200b吃"),
        ("remove_urls", "http://t.cn/a"),
        ("remove_names", "@abc"),
        ("unwrap_hashtags", "#好#"),
        ("fold", "ＯＫ"),
        ("simplify", "體"),
    ],
)
def test_each_step_can_be_switched_off(switch, text):
    assert Cleaner(**{switch: False})(text) == text != Cleaner()(text)


def test_emoji_can_be_dropped():
    assert Cleaner(drop_emoji=True)("好👍[泪]") == "好"


def test_no_stop_word_decides_polarity():
    assert not STOP_WORDS & {"不", "没", "很", "太", "但是", "却"}


@given(st.lists(social_text, min_size=1, max_size=4))
def test_a_batch_is_cleaned_like_its_texts_alone(texts):
    clean = Cleaner()
    assert clean.clean_lines(texts).split("\n") == [clean.clean_lines([text]) for text in texts]


@given(social_text)
def test_tracing_gives_the_same_text_with_ordered_spans(text):
    cleaned, spans = Cleaner().trace(text)
    assert cleaned == Cleaner().clean_lines([text])
    assert len(spans) == len(cleaned)
    assert spans == sorted(spans)
    assert all(0 <= start < end <= len(text) for start, end in spans)


@pytest.mark.parametrize("unit", ["@", "@a", "//@", "&amp;", "&#", "[", "h", "www.", "。", "👨\u200d", " ", "a", "#"])
def test_a_long_run_of_one_pattern_keeps_the_sentence_after_it(unit, tokenizer):
    # A pattern that was worse than linear would not finish.
    assert tokenizer.tokenize(unit * (90_000 // len(unit)) + "，很满意")[-1] == "满意"
