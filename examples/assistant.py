"""An assistant that remembers each user: `python assistant.py USER`, then type.

It answers by quoting its memory. A real one gives a language model `found.context`.
"""

import sys
from uuid import uuid4

from recollect import Client


def answer(memory: Client, messages: list[dict[str, str]]) -> str:
    found = memory.recall(messages, limit=3, filter={"role": "user"})
    return f"You told me: {found.items[0].text}" if found.items else "I know nothing of that."


def main(user: str) -> None:
    memory, thread = Client().scoped(f"user:{user}"), str(uuid4())
    messages: list[dict[str, str]] = []
    for line in filter(None, map(str.strip, sys.stdin)):
        if line == "/profile":
            print(memory.brief(max_tokens=1000).context or "I know nothing of you.")
        elif line == "/export":
            sys.stdout.write(memory.export().decode())
        elif line == "/forget":
            print(f"Erased {memory.forget().counts.sources} messages.")
            messages.clear()
        else:
            messages.append({"role": "user", "content": line})
            print(reply := answer(memory, messages) if line.endswith("?") else "Noted.")
            messages.append({"role": "assistant", "content": reply})
            memory.add_messages(messages, thread=thread, wait=True)


if __name__ == "__main__":
    main(sys.argv[1])
