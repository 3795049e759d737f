/** Writing any number of sources in requests that a server takes, and waiting for them. */

import { InvalidInput, RecollectError, TooLarge, Unavailable } from "./errors.js";
import type { Routes } from "./routes.js";
import { encode } from "./session.js";
import type { NewSource, Settled, WriteResult } from "./types.js";

const BATCH_SOURCES = 250;
const THREAD_SOURCES = 1000;
const BATCH_CHARS = 4_000_000;
const ITEM = /\bsources\[(\d+)\]/g;
// Waiting for more sources than this by id costs more than waiting for the whole Brain.
const MOST_AWAITED = 1000;
const POLL_S = 0.5;
const PATIENCE_MS = 25_000;

/**
 * Write sources in batches, and return a result for each.
 *
 * An error counts sources from the caller's first, and says how many were stored before it. The
 * turns of a thread get no keys, since the server counts their repeats.
 */
export async function writeAll(
  routes: Routes,
  sources: Iterable<NewSource | string>,
  isAThread: boolean,
): Promise<WriteResult[]> {
  if (typeof sources === "string" || !(Symbol.iterator in sources)) {
    throw new InvalidInput("sources: give a list, also for one source");
  }
  const results: WriteResult[] = [];

  async function write(batch: NewSource[]): Promise<void> {
    try {
      // A server of release 0.1.0 would refuse the field.
      const body = { sources: batch, ...(isAThread ? { once: true } : {}) };
      results.push(...(await routes.send("post", "sources", body as never)).results);
    } catch (error) {
      // The server's limit on a request may be lower than a batch.
      const isTheBatch = error instanceof TooLarge && !error.message.startsWith("sources[");
      if (!isTheBatch || batch.length === 1) throw error;
      await write(batch.slice(0, batch.length >> 1));
      await write(batch.slice(batch.length >> 1));
    }
  }

  try {
    for (const batch of batches(sources, routes.session.scope, isAThread)) await write(batch);
  } catch (error) {
    const done = results.length;
    if (error instanceof RecollectError && done) {
      const cause = error.message.replace(ITEM, (_, at: string) => `sources[${+at + done}]`);
      error.message = `${cause} (the first ${done} sources were stored)`;
    }
    throw error;
  }
  return results;
}

/** Return the state of indexing, as soon as it has caught up or the time is up. */
export function settle(routes: Routes, seconds: number, ids?: string[]): Promise<Settled> {
  const body = { timeout_s: seconds, source_ids: ids };
  return routes.send("post", "settle", body, { held: Math.max(seconds, 0) });
}

/** Wait until what was written can be recalled. An index that is down catches up later. */
export async function waitFor(routes: Routes, results: WriteResult[]): Promise<void> {
  const ids = results.flatMap((one) => one.id ?? []);
  if (!ids.length) return;
  let [checkAt, backlog] = [Date.now() + PATIENCE_MS, -1];
  for (;;) {
    const state = await settle(routes, POLL_S, ids.length <= MOST_AWAITED ? ids : undefined);
    if (state.pending <= state.stalled + (state.for_model ?? 0)) {
      if (!state.failed) return;
      const advice = "see `recollect status`, then run `recollect retry`";
      const message = `the text is stored, but ${state.failed} indexing jobs failed; ${advice}`;
      throw new RecollectError(message, "indexing_failed");
    }
    if (Date.now() > checkAt) {
      const { pending } = await settle(routes, 0);
      if (pending === backlog) {
        const message = "the text is stored, but nothing is being indexed; is a worker running?";
        throw new Unavailable(message, "indexing_stalled");
      }
      [checkAt, backlog] = [Date.now() + PATIENCE_MS, pending];
    }
  }
}

function* batches(
  sources: Iterable<NewSource | string>,
  scope: string | null,
  isAThread: boolean,
): Generator<NewSource[]> {
  const most = isAThread ? THREAD_SOURCES : BATCH_SOURCES;
  let [batch, size]: [NewSource[], number] = [[], 0];
  for (const given of sources) {
    const source: NewSource = typeof given === "string" ? { text: given } : { ...given };
    if (scope !== null) source.scope ??= scope;
    // Without a key, a retry would append the turn again.
    if (source.kind === "turn" && !isAThread) source.key ??= `turn:${crypto.randomUUID()}`;
    const length = encode(source).length;
    if (batch.length && (batch.length === most || size + length > BATCH_CHARS)) {
      yield batch;
      [batch, size] = [[], 0];
    }
    batch.push(source);
    size += length;
  }
  if (batch.length) yield batch;
}
