"""The session logs of Codex, Copilot, Cursor, Gemini CLI and Qwen Code."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recollect.errors import InvalidInput
from tests.reading import said, sources
from tests.samples import lines

AT, ASKED, ANSWERED, RAN = "2026-03-02T09:00:00Z", "Which port?", "Use 6390.", "port = 6390"


def codex_item(kind, **fields):
    return {"timestamp": AT, "type": "response_item", "payload": {"type": kind, **fields}}


def codex_message(role, *texts):
    blocks = [{"type": "input_text", "text": text} for text in texts]
    return codex_item("message", role=role, content=blocks)


def event(kind, **data):
    return {"type": kind, "timestamp": AT, "data": data}


def cursor_message(role, text, *more):
    return {"role": role, "message": {"content": [{"type": "text", "text": text}, *more]}}


def gemini_message(id_, kind, content, **more):
    return {"id": id_, "timestamp": AT, "type": kind, "content": content, **more}


def qwen_record(id_, kind, *parts, **more):
    fields = {"uuid": id_, "sessionId": "s1", "timestamp": AT, "type": kind}
    return fields | {"message": {"role": "user", "parts": parts}, **more}


RESULT = {"functionResponse": {"name": "shell", "response": {"output": RAN}}}
GEMINI_HEADER = {"sessionId": "s1", "projectHash": "ab12"}
GEMINI_MESSAGES = [
    gemini_message("0", "user", "<session_context>Added.</session_context>"),
    gemini_message("1", "user", [{"text": "Added."}], displayContent=[{"text": ASKED}]),
    gemini_message("2", "info", "Added."),
    gemini_message("3", "gemini", "", toolCalls=[{"result": [RESULT]}], thoughts=[{}]),
    gemini_message("4", "gemini", ANSWERED),
]
LOGS = {
    "Codex": [
        {"timestamp": AT, "type": "session_meta", "payload": {"id": "s1", "source": "cli"}},
        codex_message("developer", "Added."),
        codex_message("user", "# AGENTS.md instructions for /app", "<environment_context>Added."),
        codex_message("user", f"# Open tabs\nAdded.\n## My request for Codex:\n{ASKED}"),
        {"type": "event_msg", "payload": {"type": "user_message", "message": ASKED}},
        codex_item("reasoning", encrypted_content="gAAAA"),
        codex_item("function_call", name="shell", call_id="c"),
        codex_item("function_call_output", call_id="c", output=RAN),
        codex_message("assistant", ANSWERED),
        {"type": "compacted", "payload": {"message": "Added."}},
    ],
    "Copilot": [
        event("session.start", sessionId="s1"),
        event("user.message", content=ASKED, transformedContent="Added."),
        event("user.message", content="Added.", source="skill-pdf"),
        event("tool.execution_start", toolCallId="c", toolName="shell"),
        event("tool.execution_complete", toolCallId="c", result={"content": RAN}),
        event("assistant.message", content=ANSWERED),
    ],
    "Gemini": [
        GEMINI_HEADER,
        *GEMINI_MESSAGES[:3],
        gemini_message("3", "gemini", ""),
        GEMINI_MESSAGES[3],
        gemini_message("8", "user", "Taken back."),
        gemini_message("9", "gemini", "Taken back."),
        {"$rewindTo": "8"},
        {"$set": {"messages": [gemini_message("7", "user", "<state_snapshot></state_snapshot>")]}},
        GEMINI_MESSAGES[4],
    ],
    "Qwen": [
        qwen_record("1", "user", {"text": "Added."}, systemPayload={"displayText": ASKED}),
        qwen_record("2", "user", {"text": "Added."}, subtype="notification"),
        qwen_record("3", "assistant", {"text": "Hm.", "thought": True}, {"functionCall": {}}),
        qwen_record("4", "tool_result", RESULT),
        qwen_record("5", "system", subtype="ui_telemetry"),
        qwen_record("6", "assistant", {"text": ANSWERED}),
    ],
}
STAMP = "<timestamp>Monday, Mar 2, 2026, 2:30 PM (UTC+5:30)</timestamp>"
CURSOR = [
    cursor_message("user", f"{STAMP}\n<user_query>\n{ASKED}\n</user_query>"),
    cursor_message("assistant", ANSWERED, {"type": "tool_use", "name": "Shell"}),
    {"type": "turn_ended", "status": "success"},
    cursor_message("user", f"{STAMP}\n<system_notification>Added.</system_notification>"),
]


@pytest.mark.parametrize("agent", LOGS)
def test_a_log_gives_dated_turns_and_nothing_that_the_agent_added(agent):
    turns, report = sources("log.jsonl", lines(*LOGS[agent]))
    expected = [("user", None, ASKED), ("tool", "shell", RAN), ("assistant", agent, ANSWERED)]
    assert said(turns) == expected
    assert {(turn["thread"], turn["occurred_at"][:16]) for turn in turns} == {("s1", AT[:16])}
    assert report.left_out["tool calls"] == 1
    assert report.left_out["system and injected messages"] > 0
    assert (report.warnings, report.problems) == ([], [])


@pytest.mark.parametrize("log", [*LOGS.values(), CURSOR], ids=[*LOGS, "Cursor"])
def test_a_turn_keeps_its_key_as_its_log_grows_and_a_torn_line_costs_no_other(log):
    whole, _ = sources("log.jsonl", lines(*log))
    early, report = sources("log.jsonl", lines(*log[:4]) + '{"type": "resp')
    assert (early[0], len(report.problems)) == (whole[0], 1)


@pytest.mark.parametrize("log", [*LOGS.values(), CURSOR], ids=[*LOGS, "Cursor"])
def test_a_log_that_was_gathered_into_an_array_reads_the_same(log):
    as_lines, as_array = (
        sources("log.jsonl", lines(*log))[0],
        sources("log.jsonl", json.dumps(log, indent=1))[0],
    )
    assert [(one["key"], one["text"]) for one in as_array] == [
        (one["key"], one["text"]) for one in as_lines
    ]


def test_cursor_is_dated_by_the_stamps_in_its_prompts():
    turns, _ = sources("log.jsonl", lines(*CURSOR))
    assert said(turns) == [("user", None, ASKED), ("assistant", "Cursor", ANSWERED)]
    assert {turn["occurred_at"] for turn in turns} == {"2026-03-02T09:00:00+00:00"}
    (bare,), _ = sources("log.jsonl", lines(cursor_message("user", ASKED)))
    assert (bare["text"], bare.get("occurred_at")) == (ASKED, None)


@pytest.mark.parametrize("indent", [None, 1])
def test_a_gemini_session_in_one_object_reads_like_its_lines(indent):
    session = json.dumps(GEMINI_HEADER | {"messages": GEMINI_MESSAGES}, indent=indent)
    in_lines, _ = sources("log.jsonl", lines(*LOGS["Gemini"]))
    assert said(sources("log.json", session)[0]) == said(in_lines)


def test_whoever_prompts_a_subagent_is_not_the_user():
    header = {"type": "session_meta", "payload": {"id": "s2", "source": {"subagent": "review"}}}
    logs = [
        [header, codex_message("user", ASKED)],
        [event("user.message", content=ASKED) | {"agentId": "a"}],
        [GEMINI_HEADER | {"kind": "subagent"}, gemini_message("1", "user", ASKED)],
        [qwen_record("1", "user", {"text": ASKED}, isSidechain=True)],
    ]
    assert [sources("log.jsonl", lines(*log))[0][0]["role"] for log in logs] == ["assistant"] * 4


def test_markup_that_the_user_typed_stays():
    typed = "<task>Rename the port.</task>"
    assert said(sources("log.jsonl", lines(codex_message("user", typed)))[0])[0][2] == typed


def places(value, path=()):
    yield path
    if isinstance(value, dict | list):
        for name in value if isinstance(value, dict) else range(len(value)):
            yield from places(value[name], (*path, name))


@given(st.data())
def test_a_field_of_any_other_type_gives_turns_or_a_refusal(data):
    log = json.loads(json.dumps(data.draw(st.sampled_from([*LOGS.values(), CURSOR]))))
    *path, last = data.draw(st.sampled_from([*places(log)][1:]))
    holder = log
    for name in path:
        holder = holder[name]
    holder[last] = data.draw(st.sampled_from([None, 7, True, "", "x", [], [None], [[1]], {}]))
    try:
        found, _ = sources("log.jsonl", lines(*log))
    except InvalidInput as error:
        found = [{"text": str(error)}]
    assert all(one["text"].strip() for one in found)
