import asyncio

import pytest
from hypothesis import given
from hypothesis import strategies as st

import promptwire as pw

WORKSHEET = """Here are 3 things to try:

## Calm Your Body
1. **Deep Breathing**: Take a slow breath.
2. Call Maria before 3pm on March 4.
3. Write in a journal for 10 minutes."""
PROSE = "Take a slow breath. Could you ring Maria before 15:00 on the 4th of March? Ten minutes of writing may help."


def test_a_finding_triggers_one_rewrite():
    requests = []
    result = pw.guard(WORKSHEET, rewrite=lambda request: requests.append(request) or PROSE, question="I feel low.")
    assert (result.text, result.original, result.rewritten) == (PROSE, WORKSHEET, True), result.reason
    [request] = requests
    assert all(part in request for part in (WORKSHEET, "I feel low.", "like a worksheet"))


def test_a_clean_reply_costs_no_call():
    result = pw.guard(PROSE, rewrite=pytest.fail)
    assert (result.text, result.rewritten, result.reason) == (PROSE, False, "nothing was detected")


def time_out(request):
    raise TimeoutError("too slow")


@pytest.mark.parametrize(
    ("rewrite", "reason"),
    [
        (None, "no rewrite function"),
        (time_out, "TimeoutError: too slow"),
        (lambda _: None, "gave a NoneType"),
        (lambda _: " ", "was empty"),
        (lambda _: WORKSHEET, "still trips worksheet"),
        (lambda _: PROSE.replace("Maria", "her"), "lost Maria"),
        (lambda _: asyncio.sleep(0, PROSE), "aguard"),
    ],
)
def test_the_original_stands_and_the_result_says_why(rewrite, reason):
    result = pw.guard(WORKSHEET, rewrite=rewrite)
    assert (result.text, result.rewritten) == (WORKSHEET, False)
    assert reason in result.reason


def test_async():
    async def rewrite(request):
        return PROSE

    async def cancelled(request):
        raise asyncio.CancelledError

    assert asyncio.run(pw.aguard(WORKSHEET, rewrite=rewrite)).text == PROSE
    assert "too slow" in asyncio.run(pw.aguard(WORKSHEET, rewrite=time_out)).reason
    with pytest.raises(asyncio.CancelledError):
        asyncio.run(pw.aguard(WORKSHEET, rewrite=cancelled))
    with pytest.raises(pw.PromptwireError, match="aguard"):
        pw.guard(WORKSHEET, rewrite=rewrite)


def lost(original, rewritten, **options):
    return pw.guard(f"{original} ###", rewrite=lambda _: rewritten, patterns=["###"], **options).lost


@pytest.mark.parametrize(
    ("original", "rewritten"),
    [
        ("It costs $1,200.50.", "It is 1200.5 dollars."),
        ("Wait twenty-five minutes, or two hundred and six.", "Wait 25 minutes, or 206."),
        ("Grief is slow. Exercise helps. Stay hydrated.", "It takes a while; move a bit, and drink."),
        ("## Talk to Friends\nThey care.", "People care."),
        ("Take 1 pill.", "Take one pill."),
        ("Come on March 21st at 3:30 PM.", "Come on the twenty-first of March at half past three in the afternoon."),
        ("Wait 30 minutes, 2 times a day.", "Wait half an hour, twice a day."),
        ("It cost $2.5 million.", "It cost 2,500,000 dollars."),
        ("Some Coping Strategies:\n1. Acknowledge feelings.\n2. Hydrate, often.", "Let it hurt, and drink."),
        ("No one minds.", "Nobody minds."),
        ("Pay $20 in one hour, for 5 mg.", "In an hour, pay 20 dollars for 5 milligrams."),
        ("Come on 2026-03-04 at 12:00.", "Come at noon on Mar. 4th, 2026."),
        ("Come at 3:30.", "Come at 3:30 p.m."),
        ("Come on Sept 3.", "Come on 3 September."),
        ("ساعت ۱۲ بیا", "Come at 12."),
        ("First, rest. Try tea. However, I'm here.", "Have a rest and a drink."),
        ("Ask Ada's brother.", "Ada has a brother to ask."),
        ("Call 555-010-2000.", "Ring 555.010.2000."),
        ("It is at 2026-03-04T23:30:00Z.", "It is on March 5 at 8:30am."),
        ("It is at 2026-03-04T14:00:00Z.", "It is tomorrow afternoon."),
        ("It is at 2026-03-04T14:00:00Z.", "It is at 3pm this afternoon."),
    ],
)
def test_a_fact_may_be_said_another_way(original, rewritten):
    assert lost(original, rewritten) == ()


@pytest.mark.parametrize(
    ("original", "rewritten", "fact"),
    [
        ("Take 5 mg.", "Take 50 mg.", "5"),
        ("Take 2.5 mg.", "Take 2 or 5 mg.", "2.5"),
        ("Take 5 mg.", "Take 5 grams.", "5 mg"),
        ("Pay $20.", "Pay 20 euros.", "$20"),
        ("Wait one hour.", "Wait two hours.", "1"),
        ("**Sam** knows.", "He knows.", "Sam"),
        ("It is -5 outside.", "It is 5 outside.", "-5"),
        ("Wait three days.", "Wait a few days.", "3"),
        ("Come at 3pm.", "Come at 3am.", "3pm"),
        ("Come on March 4.", "Come on May 4.", "March 4"),
        ("Come on Tuesday.", "Come on Thursday.", "Tuesday"),
        ("Maria called you.", "She called you.", "Maria"),
        ("Ada, sit down.", "Sit down.", "Ada"),
        ("See Dr. Okafor.", "See your doctor.", "Okafor"),
        ("- **Talk to Tom**: he cares.", "A friend cares.", "Tom"),
        ("## Dinner With Tom\nGo.", "Go to dinner.", "Tom"),
        ("- Priya: she offered to help.", "She offered to help.", "Priya"),
        ("Talk to Will.", "Someone will help.", "Will"),
        ("Your code is 0042.", "Your code is 42.", "0042"),
        ("It is 20°C.", "It is 20°F.", "20°C"),
        ("You owe 20 million.", "You owe 20.", "20 million"),
        ("Take half a tablet.", "Take a tablet.", "1/2"),
        ("Ask Ann.", "Ask Anna.", "Ann"),
        ("Ask **Zoë** and Will.", "Ask Will.", "Zoë"),
        ("Write to a@example.com.", "Write to b@example.com.", "a@example.com"),
        ("It is at 2026-03-04T14:00:00Z.", "It is on March 9 at 2pm.", "2026-03-04T14:00:00Z"),
        ("It is at 2026-03-04T14:00:00Z.", "It is soon.", "2026-03-04T14:00:00Z"),
        ("It is at 2026-03-04T14:00:00Z.", "It is at 2pm.", "2026-03-04T14:00:00Z"),
        ("It is at 2026-03-04T14:00:00Z.", "It is on March 5 at 9:15am.", "2026-03-04T14:00:00Z"),
    ],
)
def test_a_fact_that_changed_or_went_is_named(original, rewritten, fact):
    assert lost(original, rewritten) == (fact,)


def test_names_can_be_given_or_come_from_the_question():
    assert lost("请给王芳打电话", "请打电话", keep=["王芳", "李明"]) == ("王芳",)
    assert lost("Biscuit? A good dog.", "A good dog.", question="Do you remember Biscuit?") == ("Biscuit",)


pieces = [
    "1. ",
    "2) ",
    "\n",
    "## ",
    "**",
    "May ",
    "Ada",
    " ",
    "3pm",
    ":30",
    "-",
    "٣",
    "ſix ",
    "one ",
    "hundred ",
    "9999-99-99",
]


@given(st.lists(st.sampled_from(pieces) | st.characters(), max_size=30).map("".join))
def test_any_text_keeps_its_own_facts(text):
    assert lost(text, f"{text} ##", prompt=text) == ()


@pytest.mark.parametrize(
    ("rewritten", "reason"),
    [
        ("Take 2 tablets, wait 6 hours, and drive.", "negation"),
        ("Take 6 tablets, wait 2 hours, and do not drive.", "swapped"),
        ("Take 2 tablets, wait 6 hours, and do not drive for 3 days.", "added 3"),
        ("Take 2 tablets, wait 6 hours, and do not drive. Then ring Doctor Okafor.", "Okafor"),
        ("Take 2 tablets, then wait 6 hours, and do not drive.", "rewritten for"),
    ],
)
def test_a_rewrite_must_keep_the_meaning(rewritten, reason):
    result = pw.guard(
        "Well now: take 2 tablets, wait 6 hours, and do not drive.", rewrite=lambda _: rewritten, patterns=["Well now"]
    )
    assert reason in result.reason and result.rewritten == (reason == "rewritten for")


@pytest.mark.parametrize(("answer", "count"), [("Yes.", 1), ("no", 0)])
def test_a_judge_decides_what_is_a_worksheet(answer, count):
    reply = "1. Open the valve by 2 turns.\n2. Wait 30 s.\n3. Close it."
    assert len(pw.guard(reply, judge=lambda _: answer).findings) == count
