import json
import multiprocessing
import pickle

import pytest
from datasets import Dataset
from hypothesis import given
from support import TEXTS, run_python, social_text
from transformers import AutoTokenizer

from yanwai.tokenization import YanwaiTokenizer


def test_unknown_words_fall_back_to_characters():
    tokenizer = YanwaiTokenizer(tokens=["房间", "宽", "敞"])
    assert tokenizer.convert_ids_to_tokens(tokenizer("房间宽敞呀").input_ids) == ["房间", "宽", "敞", "[UNK]"]


def test_an_emoji_and_its_weibo_twin_are_one_token():
    tokenizer = YanwaiTokenizer(tokens=["[泪]"])
    assert tokenizer("😭").input_ids == tokenizer("[泪]").input_ids == [3]


def test_a_user_word_changes_one_tokenizer_alone():
    tokens = list("又踩雷了")
    own, other = YanwaiTokenizer(tokens=tokens, user_words=["踩雷"]), YanwaiTokenizer(tokens=tokens)
    assert own.tokenize("又踩雷了") == ["又", "踩雷", "了"]
    assert other.tokenize("又踩雷了") == tokens


def test_added_tokens_are_honoured():
    tokenizer = YanwaiTokenizer(tokens=["好"])
    tokenizer.add_tokens(["YYDS"])
    assert tokenizer("好yyds").input_ids == [3, 4]


@pytest.mark.parametrize("text", ["", "   ", None, float("nan"), "http://t.cn/a"])
def test_nothing_to_read_gives_one_token(tokenizer, text):
    assert tokenizer([text, "好"]).input_ids == [[tokenizer.unk_token_id], tokenizer("好").input_ids]


def test_a_literal_pad_stays_text(tokenizer):
    assert tokenizer.pad_token_id not in tokenizer("[PAD]").input_ids


def test_truncation_keeps_the_end(tokenizer):
    assert tokenizer(TEXTS[1], truncation=True, max_length=2).input_ids == tokenizer(TEXTS[1]).input_ids[-2:]


@pytest.mark.parametrize("side", ["left", "right"])
@pytest.mark.parametrize(
    "mode",
    [{"padding": True}, {"padding": "max_length", "max_length": 30}, {"padding": True, "pad_to_multiple_of": 16}],
)
def test_padding_equals_that_of_the_base_class(tokenizer, side, mode):
    assert tokenizer(TEXTS, padding_side=side, **mode) == tokenizer.pad(tokenizer(TEXTS), padding_side=side, **mode)


def test_a_pair_is_joined_by_the_separator(tokenizer):
    found = tokenizer("好", "房间", return_token_type_ids=True)
    assert tokenizer.convert_ids_to_tokens(found.input_ids) == ["好", "[SEP]", "房间"]
    assert found.token_type_ids == [0, 1, 1]


def test_offsets_point_into_the_original_text(tokenizer):
    text = "@abc 房間&amp;😡http://t.cn/a 好"
    spans = tokenizer(text, return_offsets_mapping=True).offset_mapping
    assert [text[start:end] for start, end in spans] == ["房間", "&amp;", "😡", "好"]


@given(social_text)
def test_offsets_and_the_fast_path_agree(tokenizer, text):
    ids, _ = tokenizer.encode_flat([text])
    found = tokenizer.tokens_with_spans(text)
    assert ids.tolist() == tokenizer.convert_tokens_to_ids([token for token, _ in found])
    assert all(0 <= start < end <= len(text) for _, (start, end) in found)


def test_settings_survive_saving_and_pickling(tmp_path, corpus, capfd):
    tokenizer = YanwaiTokenizer.from_corpus(corpus, user_words=["踩雷"], drop_stop_words=True, simplify=False)
    tokenizer.save_pretrained(tmp_path)
    text = "我的房間踩雷了"
    for copy in (YanwaiTokenizer.from_pretrained(tmp_path), pickle.loads(pickle.dumps(tokenizer))):
        assert copy.tokenize(text) == ["房", "間", "踩雷", "了"]
        assert copy(text) == tokenizer(text)
    assert capfd.readouterr() == ("", "")


def test_spawned_workers_give_the_same_ids(checkpoints):
    tokenizer = AutoTokenizer.from_pretrained(checkpoints["indrnn"])
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.map(tokenizer.encode, TEXTS) == tokenizer(TEXTS).input_ids


def test_datasets_map_works_in_two_processes(tokenizer):
    mapped = Dataset.from_dict({"text": TEXTS}).map(tokenizer, input_columns="text", batched=True, num_proc=2)
    assert list(mapped["input_ids"]) == tokenizer(TEXTS).input_ids


def test_jieba_alone_gives_the_same_ids_in_silence(checkpoints, tokenizer, corpus):
    texts = [*corpus[:100], "iPhone15 Pro用了3.5天，电量掉50%…", "C++ 和 a-b_c 都ok"]
    code = """
        import json
        from transformers import AutoTokenizer
        sys.stderr = sys.stdout
        tokenizer = AutoTokenizer.from_pretrained(sys.argv[1], trust_remote_code=True)
        print(json.dumps(tokenizer(json.load(sys.stdin)).input_ids))
    """
    printed = run_python(code, checkpoints["indrnn"], without=["rjieba", "yanwai"], stdin=json.dumps(texts).encode())
    assert json.loads(printed) == tokenizer(texts).input_ids
