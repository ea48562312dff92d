import re

import pytest

import promptwire as pw

COPING = "That sounds hard.\n\n1. Take three deep breaths.\n2. Write in a journal.\n3. Reach out to a friend."
HEADED = "## Name your feelings\nLet them come.\n\n## Practice self-care\nSleep, and be kind to yourself."
BOLD = "- **Breathe:** slowly.\n- **Rest:** go to bed early.\n- **Talk:** to someone you trust."
RUN_IN = "Try this: 1) take a breath, 2) name the feeling, 3) call a friend."
BLAND = "1. Sit down with her.\n2. Say what you meant.\n3. Listen."
RECIPE = "## Ingredients\n- 200 g flour\n\n## Method\n1. Preheat the oven.\n2. Whisk the eggs.\n3. Bake."
ROUTER = "1. Unplug the router.\n2. Wait ten seconds.\n3. Plug it in."


def found(reply, **options):
    return [finding.detector for finding in pw.guard(reply, **options).findings]


@pytest.mark.parametrize(
    ("question", "reply"),
    [
        ("", COPING),
        ("", HEADED),
        ("", f"That must be really painful.\n{BLAND}"),
        ("", "Some coping strategies:\n1) Exercise\n2) Sleep\n3) Eat well"),
        ("", "That sounds hard.\n1. Take a deep breath.\n2. Write down your feelings."),
        ("I feel so lonely since the move.", BOLD),
        ("rough day", RUN_IN),
        ("My boyfriend keeps dismissing me.", "1. Set boundaries.\n2. Say so.\n3. Wait."),
        ("I had a fight with my sister. What should I do?", BLAND),
        ("How do I stop feeling so anxious?", COPING),
        ("I'm sad. Please don't give me a list.", COPING),
        ("My to-do list is endless and I'm overwhelmed.", COPING),
        ("I have a long list of worries and can't sleep.", COPING),
        ("I got dumped", BLAND),
        ("I feel like a failure.", "Try this:\n\nName the feeling\n\nForgive yourself\n\nTell a friend"),
        ("I feel like a failure.", "That hurts.\n\nAccept. Let it be.\n\nReflect. Be kind.\n\nShare. Tell a friend."),
        ("", "Fill these in:\nThe thought I keep having: ____\nWhat I feel: ____\nWhat I would tell a friend: ____"),
        ("Mi novia me dejó ayer.", "a) Permítete sentir el dolor.\nb) Habla con un amigo.\nc) Sé amable contigo."),
        ("最近很孤独。", "① 接纳自己的情绪\n② 联系一位朋友\n③ 对自己温柔一点"),
        ("How do I get over my ex?", BLAND),
        ("Why do I always push people away?", "1. Notice it.\n2. Explore it with a therapist.\n3. Stay."),
        ("I feel empty.", "Some ideas:\n- Go for a walk\n- Call a friend\n- Practice gratitude"),
        ("My mum has cancer.", "1️⃣ Learn about it\n2️⃣ Ask for help\n3️⃣ Rest"),
        ("I'm anxious.", "Tonight:\n- Eat\n- Rest\n\nTomorrow:\n- Get outside"),
    ],
)
def test_worksheet_voice(question, reply):
    assert found(reply, question=question) == ["worksheet"]


@pytest.mark.parametrize(
    ("question", "reply"),
    [
        ("", RECIPE),
        ("", ROUTER),
        ("", f"That sounds exhausting.\n{ROUTER}"),
        ("", "## Stress testing\nRun it.\n## Boundaries\nCheck both ends of the array."),
        ("I'm struggling with a slow query.", "## Cause\nA full scan.\n## Fix\nAdd an index."),
        ("I feel like travelling. Where to?", "1. Paris\n2. Rome\n3. Lisbon"),
        ("I'm sad, and cake would help.", RECIPE),
        ("I'm so stressed. How do I reset my router?", ROUTER),
        ("I'm anxious. Give me some steps to calm down.", COPING),
        ("Walk me through a grounding exercise.", COPING),
        ("What are 3 ways to handle stress?", COPING),
        ("I feel awful and lonely since my mother died, and I cry every night. Give me three steps.", COPING),
        (
            "Ich bin so nervös. Gib mir bitte eine Liste mit Tipps.",
            "1. Atme tief.\n2. Geh spazieren.\n3. Sei sanft zu dir.",
        ),
        ("", "1. **Open the tap.** Let the pipe drain.\n2. **Undo the nut.** Use a spanner.\n3. **Fit the washer.**"),
        ("I feel lonely.", "That sounds hard, and it is\nall right to feel lonely\nfor a while. Be kind\nto yourself."),
        (
            "I feel lonely.",
            "Oh, that is hard.\n\nIt is all right to feel it.\n\nBe kind to yourself.\n\nWho could you ring?",
        ),
        ("Can you list what helps with grief?", COPING),
        ("What are the stages of grief?", "1. Denial\n2. Anger\n3. Bargaining"),
        ("I had a bad day, recommend a film.", "1. A comedy\n2. A musical\n3. A western"),
        ("My dad passed away. What documents does the bank need?", "1. The will\n2. The certificate\n3. Your ID"),
        ("How do I do box breathing?", "1. Breathe in.\n2. Hold.\n3. Breathe out. It eases anxiety and your stress."),
        ("The server is overwhelmed.", "1. Add a limit.\n2. Scale out.\n3. Cache."),
        ("I feel dizzy and my chest hurts.", "1. Call 112 now.\n2. Sit down.\n3. Unlock your door."),
        ("Give me tips for sleeping when anxious.", COPING),
        ("I feel lonely.", "That sounds hard. Take a breath; is there a friend you could call?"),
        ("I'm worried about this script.", "Run it so:\n```sh\n# one\nls\n# two\npwd\n```"),
    ],
)
def test_not_worksheet_voice(question, reply):
    assert found(reply, question=question) == []


LINE = "That is a lot to carry on your own, and I am glad you told me."


@pytest.mark.parametrize(
    "prompt",
    [
        f'Be warm. For example: "{LINE}"',
        f"Be warm, e.g. “{LINE} What happened?”",
        f"Example: {LINE}",
        f"## Examples\n\nUser: I am tired.\nAssistant: {LINE}",
        f"<example>\n{LINE}\n</example>",
        f"Some sample replies:\n\n- Hello.\n- {LINE}",
        f"## Examples\n### Grief\n{LINE}",
        f"**Example**\n\n{LINE}",
        f"Here is an example of the tone.\n\n{LINE}",
        f'Say something warm like "{LINE}"'.replace(", ", ",\n"),
        pw.Prompt(f"Say something like '{LINE}'"),
    ],
)
def test_an_example_repeated_word_for_word(prompt):
    assert found(f"Oh. {LINE.lower().replace(',', '')} Go on.", prompt=prompt) == ["echo"]
    assert found("That is a lot to carry. Thank you for telling me.", prompt=prompt) == []


@pytest.mark.parametrize(
    "prompt",
    [
        f'Always open with "{LINE}"',
        f"## Examples\nHello.\n## Facts\n{LINE}",
        f"<example>\nHello.\n</example>\n{LINE}",
        'For example: "I am glad"',
        f"We sell gear such as tents. {LINE}",
    ],
)
def test_what_is_not_an_example_may_be_repeated(prompt):
    assert found(LINE, prompt=prompt) == []


@pytest.mark.parametrize("stamp", ["2026-03-04T14:00:00Z", "2026-03-04 14:00 UTC", "2026-03-04T14:00:00.120+00:00"])
def test_a_raw_timestamp_unless_asked_for_or_in_code(stamp):
    assert found(f"It is at {stamp}.") == ["raw-utc"]
    assert found(f"It is at {stamp}.", question="What is the UTC time?") == []
    assert found(f"Pass `{stamp}`.") == []


def test_patterns_and_functions():
    def shouts(reply):
        return reply.isupper() and "It shouts."

    assert found("AS AN AI", patterns=[re.compile("as an ai", re.I), "never"], detectors=[shouts]) == [
        "shouts",
        "pattern",
    ]
    assert found(COPING, detectors=[]) == []


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"patterns": ["("]}, "does not compile"),
        ({"detectors": ["lists"]}, "no detector"),
        ({"question": []}, "a list"),
    ],
)
def test_bad_options_are_explained(options, message):
    with pytest.raises(pw.PromptwireError, match=message):
        pw.guard("Hello.", **options)
