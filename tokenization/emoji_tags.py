"""Emoji as bracketed tags, the form that Weibo's own emoticons have."""

import re
from functools import cache

import emoji

TAG = r"\[\w{1,16}\]"

_PICTURE = "\u231a-\u23ff\u25aa-\u27bf\u2b05-\u2b55\U0001f000-\U0001faff"
_DRESS = "\ufe0e\ufe0f\U0001f3fb-\U0001f3ff\U000e0020-\U000e007f"  # style, skin tone, region
_FLAG = "\U0001f1e6-\U0001f1ff"
EMOJI = f"[{_PICTURE}](?:(?<=[{_FLAG}])[{_FLAG}]|[{_DRESS}]{{0,8}}(?:\u200d[{_PICTURE}][{_DRESS}]{{0,2}}){{0,4}})"

# Weibo's emoticons are frequent in training text and emoji are rare, so an emoji borrows its twin's tag.
_TWINS = {
    "哈哈": "😀😃😄😆",
    "嘻嘻": "😁",
    "笑哈哈": "🤣",
    "允悲": "😂",
    "微笑": "🙂",
    "可爱": "😊☺",
    "太开心": "🥳🎉🎊",
    "爱你": "😘🥰🫶",
    "亲亲": "😗😙😚💋",
    "花心": "😍🤩",
    "馋嘴": "😋🤤",
    "偷笑": "🤭",
    "挤眼": "😉😜😝😛",
    "酷": "😎",
    "抱抱": "🤗🫂",
    "心": "❤♥❣💕💖💗💓💞💘💝🧡💛💚💙💜🩷",
    "伤心": "💔",
    "赞": "👍💯",
    "弱": "👎",
    "鼓掌": "👏",
    "加油": "💪",
    "耶": "✌",
    "ok": "👌",
    "握手": "🤝",
    "作揖": "🙏",
    "鲜花": "🌹💐🌷",
    "蛋糕": "🎂",
    "礼物": "🎁",
    "太阳": "☀🌞",
    "月亮": "🌙",
    "蜡烛": "🕯",
    "干杯": "🍻🥂",
    "泪": "😭",
    "悲伤": "😢😥😿",
    "失望": "😞😔😟🙁☹😕",
    "委屈": "😣😖",
    "可怜": "🥺",
    "抓狂": "😫😩",
    "怒": "😡😠💢👿",
    "怒骂": "🤬🖕",
    "哼": "😤",
    "鄙视": "😒",
    "白眼": "🙄",
    "吐": "🤮🤢",
    "衰": "💩",
    "汗": "😓😅",
    "黑线": "😑",
    "晕": "😵",
    "惊恐": "😱😨😰",
    "吃惊": "😲😮😯",
    "生病": "🤒🤕",
    "感冒": "😷🤧",
    "思考": "🤔",
    "摊手": "🤷",
    "捂脸": "🤦",
    "困": "😪🥱",
    "睡觉": "😴",
    "闭嘴": "🤐",
    "拜拜": "👋",
    "doge": "🐶",
}


def _undress(picture: str) -> str:
    return re.sub(f"[{_DRESS}]", "", picture)


@cache
def emoji_tags() -> dict[str, str]:
    """Map every emoji, without its skin tone and style marks, to its tag."""
    emoji.config.load_language("zh")
    names = {
        picture: re.sub(r"\W", "", entry.get("zh", entry["en"])).lower()[:16]
        for dressed, entry in emoji.EMOJI_DATA.items()
        if (picture := dressed.replace("\ufe0f", "")) == _undress(dressed)
    }
    names |= {picture: name for name, pictures in _TWINS.items() for picture in pictures}
    return {picture: f"[{name}]" for picture, name in names.items()}


def tag_for(match: re.Match[str]) -> str:
    """Name one emoji. A joined one that is unknown, or whose head has a twin, goes by its head."""
    picture, tags = _undress(match[0]), emoji_tags()
    head = tags.get(picture[:1], picture[:1])  # empty for a skin tone by itself
    return head if head[1:-1] in _TWINS else tags.get(picture, head)
