// An assistant that remembers each user: `node assistant.mts USER`, then type.
// It answers by quoting its memory. A real one gives a language model `found.context`.

import { createInterface } from "node:readline";

import { Client } from "recollect-client";

const memory = new Client().scoped(`user:${process.argv[2]}`);
const thread = crypto.randomUUID();
const messages: { role: "user" | "assistant"; content: string }[] = [];

async function answer(): Promise<string> {
  const found = await memory.recall(messages, { limit: 3, filter: { role: ["user"] } });
  return found.items[0] ? `You told me: ${found.items[0].text}` : "I know nothing of that.";
}

for await (const typed of createInterface({ input: process.stdin })) {
  const line = typed.trim();
  if (line === "/profile") {
    console.log((await memory.brief({ max_tokens: 1000 })).context || "I know nothing of you.");
  } else if (line === "/export") {
    process.stdout.write(await memory.export());
  } else if (line === "/forget") {
    console.log(`Erased ${(await memory.forget()).counts.sources} messages.`);
    messages.length = 0;
  } else if (line) {
    messages.push({ role: "user", content: line });
    const reply = line.endsWith("?") ? await answer() : "Noted.";
    console.log(reply);
    messages.push({ role: "assistant", content: reply });
    await memory.addMessages(messages, { thread, wait: true });
  }
}
