"""A conversation from Claude's export, as the plain list of messages that was last shown."""

from collections.abc import Iterator
from typing import Any

from recollect_api.files.chats.chatgpt import BRANCHES
from recollect_api.files.file import File
from recollect_api.files.turns import MEDIA, label, string


def shown(file: File, conversation: dict[str, Any]) -> list[tuple[int, Any]]:
    """Return the messages with their places. An edit or a retry starts a branch of a tree."""
    messages = [*enumerate(conversation["chat_messages"], 1)]
    by_id = {string(one, "uuid"): (place, one) for place, one in messages}
    parents = {string(one, "parent_message_uuid") for _, one in messages}
    if not (parents - {None}) or None in by_id:
        return messages
    leaves = [id_ for id_ in by_id if id_ not in parents]
    newest = max(
        leaves[::-1], key=lambda id_: label(by_id[id_][1], "created_at") or "", default=None
    )
    current = string(conversation, "current_leaf_message_uuid")
    branch, id_ = {}, current if current in by_id else newest
    while id_ in by_id and id_ not in branch:
        branch[id_] = by_id[id_]
        id_ = string(by_id[id_][1], "parent_message_uuid")
    file.report.count(len(messages) - len(branch), BRANCHES)
    return [*branch.values()][::-1]


def attachments(file: File, message: Any) -> Iterator[tuple[str, str]]:
    """Yield the name and text of each file that was pasted or attached, and count the others."""

    def listed(name: str) -> list[Any]:
        found = message.get(name) if isinstance(message, dict) else None
        return found if isinstance(found, list) else []

    read = set()
    for one in listed("attachments"):
        if text := string(one, "extracted_content"):
            read.add(label(one, "file_name"))
            yield label(one, "file_name") or "attachment", text
        else:
            file.report.left_out[MEDIA] += 1
    file.report.count(sum(label(one, "file_name") not in read for one in listed("files")), MEDIA)
