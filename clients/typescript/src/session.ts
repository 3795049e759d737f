/** The request layer: what is sent, and when it is sent again. */

import { type Answer, jsonOf, textOf } from "./answers.js";
import { Forbidden, InvalidInput, SetupError, Unavailable } from "./errors.js";

export interface Connection {
  /** By default `RECOLLECT_URL`. */
  url?: string;
  /** By default `RECOLLECT_KEY`. */
  key?: string;
  /** The seconds that one attempt may take: 60 by default, and null for no limit. */
  timeout?: number | null;
  /** The attempts after the first: 3 by default. */
  retries?: number;
  /** Stands in for the global `fetch`. */
  fetch?: typeof fetch;
}

export interface Call {
  method: string;
  path: string;
  body?: unknown;
  query?: object;
  /** Whether it may be sent again after it may have arrived. A GET always may. */
  repeatable?: boolean;
  /** The seconds for which the server is asked to hold its answer. They extend the timeout. */
  held?: number;
}

interface NoAnswer {
  cause: string;
  neverSent: boolean;
  timedOut: boolean;
}

const FIRST_PAUSE_S = 0.25;
const LONGEST_PAUSE_S = 30;
const TEMPORARY_FAILURES = [502, 503, 504];
// A runtime that gives none of these codes leaves it open whether a request arrived.
const NEVER_SENT = /^(?:ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(?:HOST|NET)UNREACH|UND_ERR_CONNECT_TIMEOUT)$/;

export class Session {
  readonly scope: string | null;
  // Being private, the key is not printed with a client.
  readonly #connection: Connection;

  constructor(connection: Connection, scope: string | null = null) {
    this.#connection = connection;
    this.scope = scope;
  }

  /** Return a session whose requests the server limits to one scope. */
  within(scope: string): Session {
    if (typeof scope !== "string" || !scope) {
      throw new InvalidInput("scope: give the name of a scope, such as user:42");
    }
    if (this.scope !== null && this.scope !== scope) {
      throw new Forbidden("this client is bound to another scope", "scope_forbidden");
    }
    return new Session(this.#connection, scope);
  }

  async json(call: Call): Promise<object> {
    return jsonOf(await this.#answer(call), this.#endpoint().url);
  }

  async text(call: Call): Promise<string> {
    return textOf(await this.#answer(call), this.#endpoint().url);
  }

  /** Make attempts, with growing pauses, until one is final or none is left. */
  async #answer(call: Call): Promise<Answer> {
    const repeatable = call.repeatable || call.method.toUpperCase() === "GET";
    for (let attempt = 0; ; attempt++) {
      const outcome = await this.#attempt(call);
      if (attempt < (this.#connection.retries ?? 3) && mayRetry(outcome, repeatable)) {
        await new Promise((resolve) => setTimeout(resolve, pauseSeconds(outcome, attempt) * 1000));
        continue;
      }
      if ("status" in outcome) return outcome;
      let message = `no answer from ${this.#endpoint().url} (${outcome.cause})`;
      if (!outcome.neverSent && !repeatable) {
        message += "; the request may or may not have been carried out";
      }
      throw new Unavailable(message, outcome.timedOut ? "timeout" : "no_answer");
    }
  }

  async #attempt({ method, path, body, query, held = 0 }: Call): Promise<Answer | NoAnswer> {
    const { url, key } = this.#endpoint();
    const { timeout = 60, fetch: send = fetch } = this.#connection;
    // Beside the key, a scope cannot be lost: a server that does not know it refuses both.
    const only = this.scope === null ? "" : ` scope=${escaped(this.scope)}`;
    const request: RequestInit = {
      method: method.toUpperCase(),
      headers: { Authorization: `Bearer ${key}${only}`, "Content-Type": "application/json" },
      body: body === undefined ? null : encode(body),
      redirect: "manual",
      signal: timeout === null ? null : AbortSignal.timeout(Math.ceil((timeout + held) * 1000)),
    };
    const target = url + withQuery(path, query ?? {});
    try {
      const response = await send(target, request);
      const retryAfter = response.headers.get("retry-after") ?? "";
      return { status: response.status, text: await response.text(), retryAfter };
    } catch (error) {
      const { name, cause } = error as { name: string; cause?: { code?: string } };
      const code = cause?.code ?? name;
      return { cause: code, neverSent: NEVER_SENT.test(code), timedOut: /timeout/i.test(code) };
    }
  }

  #endpoint(): { url: string; key: string } {
    const environment = (globalThis as { process?: { env: Record<string, string | undefined> } })
      .process?.env;
    const url = this.#connection.url || environment?.RECOLLECT_URL;
    const key =
      this.#connection.key || environment?.RECOLLECT_KEY || environment?.RECOLLECT_OWNER_KEY;
    if (!url || !/^https?:\/\//.test(url) || !URL.canParse(url)) {
      throw new SetupError("set RECOLLECT_URL to the server's address, with http:// or https://");
    }
    if (!key || !/^[!-~]+$/.test(key)) {
      throw new SetupError(`set RECOLLECT_KEY to a key for the server at ${url}`);
    }
    return { url: url.replace(/\/$/, ""), key };
  }
}

/** Escape a value as one segment of a path. A URL has no way to spell one of dots alone. */
export function segment(value: string): string {
  return /^\.*$/.test(value) ? "%20" : escaped(value);
}

/** Write a body as JSON. */
export function encode(body: unknown): string {
  try {
    return JSON.stringify(body);
  } catch (error) {
    throw new InvalidInput(`the request cannot be written as JSON: ${(error as Error).message}`);
  }
}

function escaped(text: string): string {
  try {
    return encodeURIComponent(text);
  } catch {
    throw new InvalidInput("a name holds half of a surrogate pair");
  }
}

function withQuery(path: string, query: object): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== null);
  // A list repeats its name. An empty one is sent, since leaving it out would widen the answer.
  const spelt = given.flatMap(([name, value]) =>
    (Array.isArray(value) && value.length ? value : [value]).map((one) => [
      name,
      one instanceof Date ? one.toISOString() : String(one),
    ]),
  );
  return spelt.length ? `${path}?${new URLSearchParams(spelt).toString()}` : path;
}

/** Say whether another attempt may succeed, and cannot carry anything out twice. */
function mayRetry(outcome: Answer | NoAnswer, repeatable: boolean): boolean {
  if (!("status" in outcome)) return outcome.neverSent || repeatable;
  return outcome.status === 429 || (repeatable && TEMPORARY_FAILURES.includes(outcome.status));
}

/** Return the back-off with jitter, or the pause that the server asks for if that is longer. */
function pauseSeconds(outcome: Answer | NoAnswer, attempt: number): number {
  const asked = "status" in outcome && /^\d+$/.test(outcome.retryAfter) ? +outcome.retryAfter : 0;
  const backoff = FIRST_PAUSE_S * 2 ** attempt * (0.75 + Math.random() / 2);
  return Math.min(Math.max(backoff, asked), LONGEST_PAUSE_S);
}
