import os
import subprocess
import sys
from itertools import product

import numpy as np
import pytest
from hypothesis import given, strategies as st

from helpers.data.examples import same_text
from helpers.data.own.copies import copy_groups

LONG = (
    "I ordered the blue kettle three weeks ago and it still has not come, although your "
    "page promised delivery within two working days"
)
FOOTER = (
    "This message and any attachments are confidential and meant only for the person named above. "
    "If it reached you by mistake, please tell the sender and delete every copy from your system. "
    "Our office is open from nine to five on working days, and calls may be recorded for training."
)
CHINESE = "我三个星期以前订购了一个蓝色的水壶，到现在还没有收到，可是页面上明明写着两天就能送到"
THAI = "ฉันสั่งกาต้มน้ำสีฟ้าเมื่อสามสัปดาห์ก่อนแต่ยังไม่ได้รับสินค้าเลยทั้งที่หน้าเว็บบอกว่าจะส่งภายในสองวันทำการ"


def groups(sentences):
    return copy_groups([(sentence,) for sentence in sentences]).tolist()


def made_up(count, words, seed=0):
    rng = np.random.default_rng(seed)
    vocabulary = ["".join(letters) for letters in product("bdklmnst", "aeiou", "gnrx")]
    return [" ".join(row) for row in rng.choice(vocabulary, (count, words))]


@pytest.mark.parametrize(
    ("text", "copy"),
    [
        ("Great kettle", "  great   KETTLE"),
        ("Great kettle #1", "Great kettle #22"),
        ("Disappointed. #1", "Disappointed. #2"),
        ("Great kettle (ref 1003)", "[ticket 1004] Great kettle"),
        ("Great kettle https://t.co/a1", "RT @ann: Great kettle #3 https://t.co/b2"),
        ("Great kettle (2)", "Great kettle - ref: 1004"),
        ("Great kettle", "Great kettle\n\nSent from my phone"),
        ("It doesn't boil, sadly.", "It doesnt boil - sadly!!"),
        (LONG, LONG.replace("weeks", "weks")),
        (LONG, LONG.replace("ordered", "bought")),
        (LONG, LONG[:60] + "…"),
        (LONG + "\nAnn Lee, Leeds", LONG + "\nYours, Bo"),
        (LONG, f"Hello team, {LONG}. Please answer soon."),
        ("这个水壶很好用", "这个水壶很好用！ #2"),
        (CHINESE, CHINESE.replace("蓝色", "红色")),
        (CHINESE, CHINESE[:25]),
        (THAI, THAI.replace("สาม", "สี่")),
    ],
)
def test_near_copies_share_a_group(text, copy):
    assert groups([text, "Something else", copy]) == [0, 1, 0]


@pytest.mark.parametrize(
    "sentences",
    [
        ["The mug is good", "The mug is not good", "The lamp is good", "The mug is good for now"],
        ["set an alarm for 7", "cancel the alarm for 7", "set an alarm for 8"],
        [f"{verb} the alarm for seven in the morning on every working day" for verb in "ab"],
        ["I give it 1 star", "I give it 5 stars", "I give it 5 star", "I give it -5 stars"],
        ["It came :)", "It came :(", "It came 😀", "It came 😡", "It came (1 star)"],
        ["It failed (error 404)", "It failed (error 500)", "It failed (1984)", "It failed (2021)"],
        ["I write C", "I write C#", "I write C++"],
        ["!", "?", "", "#1", "#2", "ticket #1", "ticket #2", "http://a.org", "http://b.org"],
        ["这个书桌质量很好", "这个书桌质量不好", "这个台灯质量很好"],
        ["काम अच्छा है", "कम अच्छा है"],
        [f"text {i}" for i in range(2000)],
        [f"{'film ' * (i % 3)}{'bg'[i % 2]} {'abcde'[i % 5]} {'xy'[i // 30]}" for i in range(60)],
    ],
)
def test_short_texts_that_share_a_template_stay_apart(sentences):
    assert groups(sentences) == list(range(len(sentences)))


TAGGED = ["@user{k} {text}", "{text} (2024-03-0{k})", "{k}/3/2024 9:30 {text}", "{k}2. {text}"]
TAGGED += ['<p id="{k}">{text}</p>', "{text} @user{k}"]
MARKED = ["{text} {k}", "{text} #{name}", "{text}{emoji}", "{name}: {text}", "{k} {text}"]
MARKED += ["{emoji} {text} @{name} #{name} [{k}]", "{text}. - {name}"]


@pytest.mark.parametrize(
    ("form", "words"), [*product(TAGGED + MARKED, [8, 13]), *product(TAGGED, [3])]
)
def test_what_is_attached_makes_no_new_text(form, words):
    texts = [f"{text}ish" for text in made_up(50, words)]
    extras = [(1, "ann", "😀"), (2, "bo", "🎬"), (3, "cy", "👍🏽")]
    copies = [form.format(text=t, k=k, name=n, emoji=e) for k, n, e in extras for t in texts]
    assert groups(texts + copies) == list(range(50)) * 4


@pytest.mark.parametrize(
    ("form", "meanings"),
    [
        ("I would say that the service here is {}", ["good", "bad", "👍", "👎", "#good", "#bad"]),
        ("This is what I think of the service here. {}", ["1 star", "5 stars", "1/5", "5/5"]),
        ("This is what I think of the service here. {}", ["Good", "Bad", "★", "★★★", "⭐", "⭐⭐"]),
        ("This is what I think of the service here: {}", ["1", "5"]),
        ("{} is what I think of the service here", ["2 stars", "5 stars", "1/5", "good", "bad"]),
        ("{}: what I think of the service in this hotel", ["2 stars", "5 stars"]),
        ("please set an alarm on my phone tomorrow for {}", ["7", "8"]),
        ("remind me on {}", ["2024-03-01", "2024-03-02"]),
        ("the code that you asked for today reads {}", range(100)),
    ],
)
def test_a_long_template_keeps_its_meaning(form, meanings):
    assert groups(map(form.format, meanings)) == list(range(len(meanings)))


@pytest.mark.parametrize("form", ["{0} {1}", "{1} {0}", "{1} {0} {1}"])
@pytest.mark.parametrize(("count", "words"), [(8, 6), (60, 1), (60, 3), (60, 25)])
def test_boilerplate_does_not_join_different_messages(form, count, words):
    messages = list(dict.fromkeys(made_up(count, words)))
    found = groups([form.format(message, FOOTER) for message in [*messages, ""]])
    assert len(set(found[:-1])) == len(messages)


def test_two_messages_above_one_footer_stay_apart():
    assert groups([f"Please close my account. {FOOTER}", f"We love the mug. {FOOTER}"]) == [0, 1]


def test_a_near_copy_is_found_under_boilerplate():
    messages = [LONG, LONG.replace("blue", "red"), *made_up(30, 20)]
    assert groups([f"{message} {FOOTER}" for message in messages]) == [0, *range(31)]


def test_a_much_copied_text_is_not_taken_for_boilerplate():
    copies = [LONG.replace("blue", colour) for colour in made_up(40, 1)]
    assert groups(copies + made_up(300, 20)) == [0] * 40 + list(range(1, 301))


def test_small_changes_do_not_add_up_along_a_chain():
    words = made_up(1, 400)[0].split()
    found = groups([" ".join(words[start : start + 30]) for start in range(370)])
    assert np.bincount(found).max() < 20


def test_one_long_template_is_not_one_group():
    rows = 5000  # more than are searched for boilerplate
    assert groups([LONG.replace("three", str(i)) for i in range(rows)]) == list(range(rows))


def test_pairs_are_copies_only_if_both_halves_are():
    pairs = [
        (LONG, "It came."),
        (LONG, "It is late."),
        (LONG[:70], "it came #2"),
        ("It came.", LONG),
    ]
    assert copy_groups(pairs).tolist() == [0, 1, 0, 2]


@given(st.lists(st.text(st.characters(), max_size=40), max_size=8))
def test_any_text_shares_a_group_with_its_exact_copies(sentences):
    copies = [same_text((sentence,))[0] for sentence in sentences]
    assert groups(sentences + copies) == groups(sentences) * 2


def test_every_process_finds_the_same_groups():
    words = made_up(1, 100)[0].split()
    texts = [(" ".join(words[start : start + 30]),) for start in range(70)]
    program = f"from helpers.data.own.copies import *; print(copy_groups({texts}).tolist())"
    environment = os.environ | {"PYTHONHASHSEED": "1"}
    printed = subprocess.check_output([sys.executable, "-c", program], env=environment, text=True)
    assert printed.strip() == str(copy_groups(texts).tolist())
