/** Reading the message lists of the OpenAI and Anthropic APIs. */

import { InvalidInput } from "./errors.js";
import type { NewSource } from "./types.js";

/** Anything with a `role` and a `content`, or a step that the Responses API lists among them. */
export type Message = object;

const NOT_SAID: unknown[] = ["system", "developer", "tool", "function"];
const NOT_STEPS: unknown[] = [undefined, null, "message", "human", "ai"];
const TEXTS: unknown[] = ["text", "input_text", "output_text"];
// A server reads the last six turns before a query.
const EARLIER = 6;
const LONGEST_QUERY = 2000;

/** Return what the user and the assistant said, without instructions, tools or reasoning. */
export function turnsOf(messages: readonly Message[]): NewSource[] {
  if (!Array.isArray(messages)) {
    throw new InvalidInput("messages: give a list, also for one message");
  }
  return messages.flatMap((message: unknown, number): NewSource[] => {
    const { role, type, name, content, parts } = fields(message);
    if (NOT_SAID.includes(role) || (!role && !NOT_STEPS.includes(type))) return [];
    if (role !== "user" && role !== "assistant") {
      throw new InvalidInput(`messages[${number}].role: must be a role such as user or assistant`);
    }
    // The UI messages of Vercel's AI SDK have `parts` in the place of `content`.
    const text = texts(content ?? parts).join("\n\n").trim();
    const author = typeof name === "string" && name.trim() ? { author: name } : {};
    return text ? [{ kind: "turn", role, text, ...author }] : [];
  });
}

/** Return the fields for a query, or for the user's last message and the turns before it. */
export function asQuery(asked: string | readonly Message[]): {
  query: string;
  conversation?: string[];
} {
  if (typeof asked === "string") return { query: asked };
  const turns = turnsOf(asked);
  const said = turns.slice(0, turns.findLastIndex((turn) => turn.role === "user") + 1);
  const conversation = said.slice(-EARLIER - 1).map((turn) => ends(turn.text));
  const query = conversation.pop();
  if (!query) throw new InvalidInput("query: no message has words of the user's", "empty_query");
  return { query, conversation };
}

function ends(text: string): string {
  const [chars, half] = [[...text], LONGEST_QUERY / 2];
  if (chars.length <= LONGEST_QUERY) return text;
  return `${chars.slice(0, half).join("")}\n${chars.slice(-half).join("")}`;
}

function texts(content: unknown): string[] {
  const blocks: unknown[] = Array.isArray(content) ? content : [content];
  return blocks
    .map((block) => (TEXTS.includes(fields(block).type) ? fields(block).text : block))
    .filter((text) => typeof text === "string");
}

function fields(value: unknown): Record<string, unknown> {
  return typeof value === "object" && value ? (value as Record<string, unknown>) : {};
}
