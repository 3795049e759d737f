// tests/acceptance/test_light_clients.py runs these, and sets the server and the Brain.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { test } from "node:test";
import { inspect } from "node:util";

import * as recollect from "../src/index.js";
import { Client, type ClientOptions, type Source } from "../src/index.js";

const brain = process.env.TEST_BRAIN!;
const everyone = new Client({ brain });
const someone = (options: ClientOptions = {}) =>
  new Client({ brain, ...options }).scoped(`user:Zoë ${crypto.randomUUID()}`);
const texts = (found: { items: { text: string }[] }) => found.items.map((item) => item.text);

/** Return a client whose next requests meet these faults, and the paths that it has sent. */
function flaky(faults: (number | "lose the answer")[], options: ClientOptions = {}) {
  const paths: string[] = [];
  const send: typeof fetch = async (url, request) => {
    paths.push((url as string).split("/").at(-1)!);
    const fault = faults.shift();
    if (typeof fault === "number") return new Response("<html>busy</html>", { status: fault });
    const response = await fetch(url, request);
    if (fault) throw new TypeError("fetch failed", { cause: { code: "ECONNRESET" } });
    return response;
  };
  return { client: someone({ fetch: send, ...options }), paths };
}

void test("a fact from note to erasure", async () => {
  const user = someone();
  const old = await user.remember("I live in Berlin.", { occurred_at: new Date("2020-01-01") });
  assert.equal((await user.suggest("i live in berlin.")).primary_id, old.id);
  const moved = await user.remember("I moved to Lisbon.");
  assert.deepEqual(texts(await user.recall("where do I live")), ["I moved to Lisbon."]);
  const then = await user.recall("where do I live", { valid_at: new Date("2021-01-01") });
  assert.deepEqual(texts(then), ["I live in Berlin."]);
  assert.equal((await user.history("where I live")).length, 1);
  assert.equal((await user.claims({ valid_at: new Date("2021-01-01") })).length, 2);
  assert.match((await user.brief({ max_tokens: 500 })).context, /About the user[^]*Lisbon/);
  assert.match((await user.context("home", { max_tokens: 500 })).context, /Lisbon/);
  assert.match((await user.open(moved.id!)).context, /Lisbon/);
  assert.match((await user.recallAcross([brain], "Lisbon")).context, /Lisbon/);
  assert.match(await user.export(), /Berlin/);
  assert.equal((await user.forget({ dry_run: true })).counts.sources, 2);
  assert.equal((await user.status()).counts.sources, 2);
  assert.equal((await user.forget()).counts.sources, 2);
  assert.equal((await everyone.source(moved.id!)).status, "erased");
});

void test("sources are pinned, archived, replaced and deleted", async () => {
  const user = someone();
  const [first, second] = (await user.add(["The gate opens at six.", "A quay."])).map((r) => r.id!);
  assert.equal((await user.pin(first!)).pinned, true);
  assert.equal((await user.unpin(first!)).pinned, false);
  assert.equal((await user.archive(first!)).lifecycle, "archived");
  assert.equal((await user.restore(first!)).lifecycle, "active");
  const replacement = await user.replace(first!, second!);
  assert.deepEqual(((await user.source(first!)) as Source).replaced_by, [second]);
  await user.undoReplacement(replacement.id);
  await user.keepBoth(first!, second!);
  assert.match((await user.expire(first!, new Date("2999-01-01"))).expires_at!, /^2999/);
  assert.equal((await user.replacements(first)).length, 3);
  assert.equal((await user.delete(first!)).lifecycle, "deleted");
  assert.deepEqual(await user.scopes(), [{ name: user.scope, sources: 1 }]);
  assert.equal((await user.settle(5)).pending, 0);
  assert.match((await everyone.extractor()).extractor, /^english/);
  assert.equal((await everyone.request("GET", "/v1/me")).member, "owner");
});

void test("claims conflict, are disputed and are resolved", async () => {
  const user = someone();
  const held = await user.stateClaim("Atlas", "owner", "Ana", { single: true });
  await assert.rejects(user.stateClaim("Atlas", "owner", "Bo", { single: true }), {
    name: "ClaimConflict",
    claims: [held.id],
  });
  await user.stateClaim("Atlas", "owner", "Bo", { single: true, on_conflict: "dispute" });
  const [dispute] = await user.disputes();
  const decision = await user.resolve(dispute!.id, { keep: held.id });
  assert.deepEqual(await user.disputes(), []);
  assert.equal((await user.undo(decision.id)).id, decision.id);
});

void test("a grown list of messages adds only its new turns", async () => {
  const user = someone();
  const messages: object[] = [
    { role: "system", content: "Be brief." },
    { role: "user", content: [{ type: "text", text: "My dog is called Pim." }, { type: "image" }] },
    { role: "assistant", content: [{ type: "thinking", thinking: "Hm." }, { type: "tool_use" }] },
    { type: "function_call", name: "look_up" },
    { role: "assistant", content: "Yes." },
  ];
  const outcomes = async () =>
    (await user.addMessages(messages, { thread: "a", wait: true })).map((one) => one.outcome);
  assert.deepEqual(await outcomes(), ["created", "created"]);
  messages.push({ role: "assistant", content: "Yes." });
  assert.deepEqual(await outcomes(), ["unchanged", "unchanged", "created"]);
  messages.push({ role: "user", content: "What is its name?" });
  assert.equal(texts(await user.recall(messages))[0], "My dog is called Pim.");
  await assert.rejects(user.addMessages([{ role: "robot" }]), /messages\[0\]\.role/);
});

void test("a bound client reaches no other scope", async () => {
  const [user, other] = [someone(), someone()];
  const { id } = await other.remember("The safe's word is tamarind.");
  assert.equal((await other.recall("tamarind")).items.length, 1);
  assert.deepEqual((await user.recall("tamarind")).items, []);
  await assert.rejects(user.source(id!), recollect.NotFound);
  await assert.rejects(user.recall("tamarind", { scopes: [other.scope!] }), recollect.Forbidden);
  await assert.rejects(user.export({ scope: other.scope! }), { code: "scope_forbidden" });
  await assert.rejects(user.request("GET", "/v1/keys"), recollect.Forbidden);
  assert.throws(() => user.scoped(other.scope!), recollect.Forbidden);
  assert.throws(() => everyone.scoped(undefined as never), recollect.InvalidInput);
  await assert.rejects(other.forget({ source_id: undefined }), recollect.InvalidInput);
  assert.equal((await other.sources()).length, 1);
});

void test("lists are paged, and a refusal counts from the caller's first source", async () => {
  const user = someone();
  const many = Array.from({ length: 510 }, (_, n) => (n === 505 ? " " : `Crate ${n}.`));
  await assert.rejects(user.add(many, { wait: false }), {
    code: "empty_text",
    message: /^sources\[505\].*the first 500 sources were stored/,
  });
  await user.add(["One more."], { wait: false });
  assert.equal((await user.sources()).length, 501);
});

void test("a write whose answer is lost is repeated, and stored once", async () => {
  const { client, paths } = flaky([503, "lose the answer"]);
  await client.add([{ kind: "turn", text: "Hello." }], { wait: false });
  assert.deepEqual(paths, ["sources", "sources", "sources"]);
  assert.equal((await client.sources()).length, 1);
});

void test("what must not happen twice is repeated only if it was turned away", async () => {
  const { client, paths } = flaky([429, "lose the answer", 503]);
  await assert.rejects(client.stateClaim("a", "b", "c"), /may or may not have been carried out/);
  await assert.rejects(client.forget(), recollect.Unavailable);
  assert.deepEqual(paths, ["claims", "claims", "erasures"]);
  const spent = flaky([429, 429], { retries: 1 });
  await assert.rejects(spent.client.status(), recollect.RateLimited);
});

void test("a batch that is too large for the server is halved", async () => {
  const { client, paths } = flaky([413]);
  assert.equal((await client.add(["One.", "Two."], { wait: false })).length, 2);
  assert.equal(paths.length, 3);
});

void test("a server that hangs, is down or is another program", async () => {
  const server = createServer((request, response) => {
    if (request.method === "GET") response.end("<html></html>");
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const client = new Client({ url, retries: 0 });
  await assert.rejects(client.status(), /not as Recollect/);
  await assert.rejects(new Client({ url, retries: 0, timeout: 0.05 }).recall("x"), {
    code: "timeout",
  });
  server.closeAllConnections();
  await once(server.close(), "close");
  await assert.rejects(client.status(), { name: "Unavailable", code: "no_answer" });
  await assert.rejects(client.forget({ scope: "a" }), { message: /\(ECONNREFUSED\)$/ });
});

void test("bad settings are named, and the key is never shown", async () => {
  await assert.rejects(new Client({ url: "localhost:1" }).status(), recollect.SetupError);
  await assert.rejects(new Client({ key: "wrong", brain }).status(), recollect.Unauthorized);
  await assert.rejects(new Client({ brain: "absent" }).status(), { code: "brain_not_found" });
  await assert.rejects(everyone.delete(".."), recollect.InvalidInput);
  const shown = inspect(new Client({ key: "rk_hidden", brain }), { depth: 9, showHidden: true });
  assert.ok(shown.includes(brain) && !shown.includes("rk_hidden"));
});

// This is never run. The type checker fails if the document's types have not reached the methods.
export async function misuses(): Promise<unknown> {
  // @ts-expect-error There is no such route of recall.
  await everyone.recall("x", { routes: ["psychic"] });
  // @ts-expect-error There is no such kind.
  await everyone.sources({ kind: "poem" });
  // @ts-expect-error A confidence is a number.
  const confidence: string = (await everyone.recall("x")).items[0]!.confidence;
  return confidence;
}
