"""The exports of chat services and of Notion, and captions."""

import json

import pytest

from benchmarks.files.samples import archive, sample
from recollect.errors import InvalidInput, TooLarge
from tests import samples
from tests.reading import document, said, sources


def spoken(name, content, **options):
    turns, _ = sources(name, content, **options)
    return [(one["author"], one["text"], one.get("occurred_at", "")[:16]) for one in turns]


@pytest.mark.parametrize(
    "start",
    [
        *("[20/03/2026, 21:05:00] ", "3/20/26, 9:05\u202fPM - ", "20.03.26, 21:05 - "),
        *(
            "2026-03-20, 9:05 p.m. - ",
            "\u200e[20-03-2026 21:05:00] ~\u202f",
            "2026/3/20 下午9:05 - ",
        ),
    ],
)
def test_whatsapp_in_each_locale(start):
    lines = [
        "Ana added Bo",
        "Ana: One.\nTwo: too.",
        "Bo: <Media omitted>",
        "Bo: \u200eimage omitted",
    ]
    text = "".join(f"{start}{line}\n" for line in lines)
    for name, content in (("a.txt", text), ("a.zip", archive({"_chat.txt": text}))):
        assert spoken(name, content) == [("Ana", "One.\nTwo: too.", "2026-03-20T21:05")]


def test_whatsapps_dates_are_worked_out_or_asked_for():
    def chat(*days):
        return "".join(f"{day}/26, 09:00 - Ana: Hi\n" for day in days)

    assert spoken("a.txt", chat("01/02", "02/01"), dates="mdy")[0][2] == "2026-01-02T09:00"
    assert spoken("a.txt", chat("02/01", "01/02"))[0][2] == "2026-01-02T09:00"
    with pytest.raises(InvalidInput, match="'01/02/26' is ambiguous; pass --dates"):
        sources("a.txt", chat("01/02", "01/03"))


@pytest.mark.parametrize(
    "line", ["[2026-03-20 09:00:00] INFO: Started", "20/03/2026 09:00 - db: up"]
)
def test_a_log_is_no_chat(line):
    assert document("a.txt", f"{line}\n{line}")["metadata"]["format"] == "text"


def test_slacks_markup_threads_bots_and_notices():
    def message(second, **fields):
        return {"type": "message", "ts": f"177244200{second}.000100", "user": "U1", **fields}

    day = [
        message(0, subtype="channel_join", text="joined"),
        message(
            1, text="<!here> see <https://x.example|the plan> in <#C1> &amp; <@U9|bo>", files=[{}]
        ),
        message(2, text="Done.", thread_ts="1772442001.000100"),
        message(3, user=None, bot_id="B", username="CI", text="", attachments=[{"text": "Failed"}]),
    ]
    users = [{"id": "U1", "name": "m", "profile": {"real_name": "Mira Holt"}}]
    members = {
        "x/users.json": users,
        "x/channels.json": [{"id": "C1", "name": "ops"}],
        "x/ops/2026-03-02.json": day,
    }
    turns, report = sources("a.zip", archive({k: json.dumps(v) for k, v in members.items()}))
    assert said(turns) == [
        ("user", "Mira Holt", "@here see the plan (https://x.example) in #ops & @bo"),
        ("user", "Mira Holt", "Done."),
        ("assistant", "CI", "Failed"),
    ]
    assert turns[0]["thread"] == turns[2]["thread"] != turns[1]["thread"]
    assert report.left_out == {"records that are not messages": 1, "pictures and attachments": 1}


def test_telegram_and_messenger():
    text = ["It is ", {"type": "strikethrough", "text": "30"}, {"type": "bold", "text": "60"}]
    stamp = {"id": 1, "date": "2026-03-02T11:00:00", "date_unixtime": "1772442000", "from": "Bo"}
    messages = [
        stamp | {"type": "service"},
        stamp | {"type": "message", "text": text, "forwarded_from": "Ana"},
    ]
    account = json.dumps({"chats": {"list": [{"type": "personal_chat", "messages": messages}]}})
    assert spoken("a.zip", archive({"result.json": account})) == [
        ("Ana", "It is 60", "2026-03-02T09:00")
    ]
    mangled = "Zoë’s".encode().decode("latin-1")
    assert [one[1] for one in spoken("a.json", sample("messenger.json", [mangled, "First"]))] == [
        "First",
        "Zoë’s",
    ]


def test_claudes_export_gives_the_branch_that_was_shown():
    def message(id_, parent, text, **fields):
        return {
            "uuid": id_,
            "parent_message_uuid": parent,
            "sender": "human",
            "text": text,
            **fields,
        }

    voice = [{"type": "voice_note", "transcript": "Thanks."}]
    messages = [
        message("a", "0", "Hi."),
        message("b", "a", "I live in Oslo."),
        message("c", "a", "I live in Bergen."),
    ]
    messages += [message("d", "c", "", content=voice, files=[{"file_name": "a.png"}])]
    turns, report = sources("a.json", json.dumps([{"uuid": "c", "chat_messages": messages}]))
    assert [one["text"] for one in turns] == ["Hi.", "I live in Bergen.", "Thanks."]
    assert report.left_out == {"messages on abandoned branches": 1, "pictures and attachments": 1}


def test_openais_export_may_be_a_zip_in_a_zip():
    inner = archive({"conversations.json": json.dumps([samples.chatgpt_conversation()])})
    outer = archive({"User Online Activity/Conversations__user-1.zip": inner, "report.html": "x"})
    assert sources("a.zip", outer)[0] == sources("a.zip", inner)[0] != []


def test_notions_export_has_keys_that_outlast_its_folders_name():
    def export(letter):
        root, id_ = f"Export-{letter * 36}/", "f" * 32
        pages = {f"Plan {id_}.md": "# Plan\nGo.", f"Tasks {id_}.csv": "a\nb", "a.png": "x"}
        pages[f"Tasks {id_}_all.csv"] = "Task,Who\nPack,Ana"
        return archive({"Export-1-Part-1.zip": archive({root + k: v for k, v in pages.items()})})

    found, report = sources("/n.zip", export("a"))
    assert [(one["title"], one["text"].strip()) for one in found] == [
        ("Plan", "# Plan\nGo."),
        ("Tasks", "Task: Pack; Who: Ana"),
    ]
    assert (sources("/n.zip", export("b"))[0], report.left_out.total()) == (found, 2)


def test_an_export_that_unpacks_past_the_limit_is_refused_unopened():
    content = bytearray(archive({f"Plan {'f' * 32}.md": "x"}))
    size = content.rindex(b"PK\x01\x02") + 24
    content[size : size + 4] = (3 * 2**30).to_bytes(4, "little")
    with pytest.raises(TooLarge, match="unpacks to more than 2,048 MiB"):
        sources("a.zip", bytes(content))


def cues(*texts):
    return "".join(
        f"{n}\n00:00:0{n},000 --> 00:00:0{n + 1},000\n{t}\n\n" for n, t in enumerate(texts)
    )


def test_captions_become_each_speakers_sentences_dated_by_the_files_name():
    zoom = cues(
        "Ana: We agreed to", "Bo: Yes.", "Ana: freeze <i>it</i> &amp; wait.", "Speaker 1: Hi."
    )
    assert spoken("GMT20260302-090000_a.vtt", zoom) == [
        ("Ana", "We agreed to freeze it & wait.", "2026-03-02T09:00"),
        ("Bo", "Yes.", "2026-03-02T09:00"),
        ("Speaker 1 in GMT20260302-090000_a", "Hi.", "2026-03-02T09:00"),
    ]


def test_captions_with_no_speakers_are_nobodys_words():
    scrolling = cues(
        "I live in Bergen and", "I live in Bergen and\nthe count was", "42", "{\\an8}Note: no."
    )
    source = document("a.srt", scrolling)
    assert (source["text"], source.get("kind")) == (
        "I live in Bergen and the count was 42 Note: no.",
        None,
    )


def test_a_session_of_pi_and_a_plan_of_claude_code():
    roles = {"user": "Hi", "assistant": [{"type": "toolCall"}], "toolResult": "a.txt"}
    log = [
        {
            "type": "message",
            "id": r,
            "parentId": None,
            "message": {"role": r, "content": c, "toolName": "ls"},
        }
        for r, c in roles.items()
    ]
    assert said(sources("a.jsonl", samples.lines(*log))[0]) == [
        ("user", None, "Hi"),
        ("tool", "ls", "a.txt"),
    ]
    call = {"type": "tool_use", "name": "ExitPlanMode", "input": {"plan": "Move the button."}}
    planned = samples.lines(samples.claude_record("1", "assistant", [call]))
    assert document("a.jsonl", planned)["text"] == "Move the button."
