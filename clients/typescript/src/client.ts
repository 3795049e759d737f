import { RecollectError } from "./errors.js";
import { asQuery, type Message, turnsOf } from "./messages.js";
import { type Query, Routes } from "./routes.js";
import { type Connection, Session } from "./session.js";
import type * as t from "./types.js";
import { settle, waitFor, writeAll } from "./writing.js";

export interface ClientOptions extends Connection {
  /** `default` by default. */
  brain?: string;
}

type Wanted<Q> = Omit<Q, "limit" | "cursor">;
const ONCE = { repeatable: false };
const OF_A_MODEL = { ...ONCE, held: 120 };

/** One Brain on a server. It has the methods of the Python client, in camel case. */
export class Client {
  readonly brain: string;
  #routes: Routes;

  constructor({ brain = "default", ...connection }: ClientOptions = {}) {
    this.brain = brain;
    this.#routes = new Routes(new Session(connection), brain);
  }

  /** The scope that this client is bound to, if it is bound. */
  get scope(): string | null {
    return this.#routes.session.scope;
  }

  /** Return a client that can read and write one scope alone. */
  scoped(scope: string): Client {
    const bound = new Client({ brain: this.brain });
    bound.#routes = new Routes(this.#routes.session.within(scope), this.brain);
    return bound;
  }

  /** Save one note. Unless `wait` is false, the answer lists the notes that it may replace. */
  async remember(
    text: string,
    { wait = true, ...fields }: Omit<t.NewSource, "text"> & { wait?: boolean } = {},
  ): Promise<t.SavedNote> {
    const [written] = await this.add([{ kind: "note", ...fields, text }], { wait });
    const saved: t.SavedNote = { ...written!, may_replace: [] };
    try {
      if (wait && saved.id) saved.may_replace = await this.mayReplace(saved.id);
    } catch (error) {
      if (!(error instanceof RecollectError)) throw error;
      saved.warnings.push(`it is saved, but was not compared with others: ${error.message}`);
    }
    return saved;
  }

  /** Return up to three earlier notes that a source probably outdates. */
  async mayReplace(sourceId: string): Promise<t.EarlierNote[]> {
    return (await this.#routes.get("sources/{source_id}/may_replace", undefined, sourceId)).items;
  }

  /** Store any number of sources, and unless `wait` is false, wait until they can be recalled. */
  async add(
    sources: Iterable<t.NewSource | string>,
    { wait = true } = {},
  ): Promise<t.WriteResult[]> {
    const results = await writeAll(this.#routes, sources, false);
    if (wait) await waitFor(this.#routes, results);
    return results;
  }

  /** Store the turns of a list of OpenAI's or Anthropic's messages that its thread lacks. */
  async addMessages(
    messages: readonly Message[],
    { wait = false, ...place }: { thread?: string; scope?: string; wait?: boolean } = {},
  ): Promise<t.WriteResult[]> {
    const turns = turnsOf(messages).map((turn) => ({ ...turn, ...place }));
    const results = await writeAll(this.#routes, turns, true);
    if (wait) await waitFor(this.#routes, results);
    return results;
  }

  /** Return the evidence for a query or a list of messages. Its `context` suits a prompt. */
  async recall(
    query: string | readonly Message[],
    options: t.RecallOptions = {},
  ): Promise<t.RecallResponse> {
    return this.#routes.send("post", "recall", { ...asQuery(query), ...options });
  }

  /** Have the Brain's chat model answer from recall's evidence, with checked citations. */
  async ask(
    query: string | readonly Message[],
    options: t.RecallOptions = {},
  ): Promise<t.AskResponse> {
    return this.#routes.send("post", "ask", { ...asQuery(query), ...options }, OF_A_MODEL);
  }

  /** Recall from several Brains at once. Each item names its own. */
  async recallAcross(
    brains: readonly string[],
    query: string,
    options: t.RecallOptions = {},
  ): Promise<t.SpanningResponse> {
    const body = { brains, query, ...options };
    const call = { method: "POST", path: "/v1/recall", body, repeatable: true };
    return (await this.#routes.session.json(call)) as t.SpanningResponse;
  }

  /** Return a prompt window of pinned, open, relevant and recent pages. */
  context(query: string | null, options: t.ContextOptions): Promise<t.ContextResponse> {
    return this.#routes.send("post", "context", { query, ...options });
  }

  /** Return what is pinned, the rules, the profile, decisions, open work and the latest events. */
  brief(options: t.BriefOptions): Promise<t.ContextResponse> {
    return this.#routes.send("post", "brief", options);
  }

  /** Read on from a page, or from the start of a source. */
  open(pageId: string, { max_tokens = 2000 } = {}): Promise<t.OpenedPage> {
    return this.#routes.get("pages/{page_id}", { max_tokens }, pageId);
  }

  /** Return one source with its text, or its tombstone if it was erased. */
  source(sourceId: string, wanted?: Query<"sources/{source_id}">): Promise<t.Source | t.Tombstone> {
    return this.#routes.get("sources/{source_id}", wanted, sourceId);
  }

  /** List the sources that match, without their text. */
  sources(wanted?: Wanted<Query<"sources">>): Promise<t.SourceSummary[]> {
    return this.#routes.list("sources", wanted);
  }

  /** List the scopes that hold sources, or sources whose keys start with `key_prefix`. */
  scopes(wanted?: Wanted<Query<"scopes">>): Promise<t.ScopeInfo[]> {
    return this.#routes.list("scopes", wanted);
  }

  /** Put a source at the top of every context. */
  pin(id: string): Promise<t.Source> {
    return this.#routes.send("post", "sources/{source_id}/pin", undefined, { id });
  }

  /** Take a source's pin away. */
  unpin(id: string): Promise<t.Source> {
    return this.#routes.send("post", "sources/{source_id}/unpin", undefined, { id });
  }

  /** Take a source out of current recall. */
  archive(id: string): Promise<t.Source> {
    return this.#routes.send("post", "sources/{source_id}/archive", undefined, { id });
  }

  /** Bring back a source that was archived or deleted. */
  restore(id: string): Promise<t.Source> {
    return this.#routes.send("post", "sources/{source_id}/restore", undefined, { id });
  }

  /** Delete a source, but keep its text in history. `forget` erases it. */
  delete(id: string): Promise<t.Source> {
    return this.#routes.send("delete", "sources/{source_id}", undefined, { id });
  }

  /** Declare that one stored source supersedes all of another. A long one needs `whole`. */
  replace(earlier: string, later: string, { whole = false } = {}): Promise<t.Replacement> {
    return this.#routes.send("post", "replacements", { earlier, later, whole });
  }

  /** Say that a later source does not outdate an earlier one, which ends its `newer`. */
  keepBoth(earlier: string, later: string): Promise<t.Replacement> {
    return this.#routes.send("post", "replacements", { earlier, later, keep: "both" });
  }

  /** Set or move the time at which a source stops being true. Null takes it away. */
  expire(id: string, expires_at: Date | string | null): Promise<t.Source> {
    return this.#routes.send("post", "sources/{source_id}/expire", { expires_at }, { id });
  }

  /** List the replacements, expiries and kept pairs of one source or of all, newest first. */
  replacements(source_id?: string): Promise<t.Replacement[]> {
    return this.#routes.list("replacements", { source_id });
  }

  /** Undo a replacement, an expiry, or the keeping of a pair. */
  undoReplacement(id: string): Promise<t.Replacement> {
    const route = "replacements/{replacement_id}/undo";
    return this.#routes.send("post", route, undefined, { id, ...ONCE });
  }

  /**
   * Erase a value, source, claim, scope or author for good, or with `dry_run` preview it.
   *
   * With no target, a client that is bound to a scope erases all of that scope.
   */
  forget(options: t.ErasureOptions = {}): Promise<t.Receipt> {
    // A target that is there but undefined is a mistake, and must not widen to the whole scope.
    const wholeScope = Object.keys(options).every((name) => ["dry_run", "fence"].includes(name));
    const body = wholeScope ? this.#placed(options) : options;
    return this.#routes.send("post", "erasures", body, { repeatable: options.dry_run === true });
  }

  /** Return one scope as JSON Lines: by default the client's own, or else the whole Brain. */
  async export({ scope }: { scope?: string } = {}): Promise<string> {
    const query = { scope: scope ?? this.scope };
    return this.#routes.session.text({ method: "GET", path: this.#routes.path("export"), query });
  }

  /** Say how a draft relates to the stored notes. It writes nothing. */
  suggest(text: string, options: t.DraftOptions = {}): Promise<t.Suggestion> {
    return this.#routes.send("post", "capture/suggest", this.#placed({ text, ...options }));
  }

  /** State a claim outright. */
  stateClaim(
    subject: string,
    predicate: string,
    value: string,
    options: t.ClaimOptions = {},
  ): Promise<t.Claim> {
    const body = this.#placed({ subject, predicate, value, ...options });
    return this.#routes.send("post", "claims", body, ONCE);
  }

  /** List the claims that match, stated or read from text. */
  claims(wanted?: Wanted<Query<"claims">>): Promise<t.Claim[]> {
    return this.#routes.list("claims", wanted);
  }

  /** Return how a fact changed and why. The fact is found by a claim's id or by words. */
  async history(fact: string, { scopes }: { scopes?: string[] } = {}): Promise<t.History[]> {
    return (await this.#routes.send("post", "history", { fact, scopes })).items;
  }

  /** Find entities by a name, an alias or words, or else those of the latest sources. */
  entities(q = "", options: Query<"entities/{entity_id}"> = {}): Promise<t.Entity[]> {
    return this.#routes.list("entities", { q, ...options });
  }

  /** Return an entity with its facts and their timeline, its passages and its neighbours. */
  entity(id: string, options: Query<"entities/{entity_id}"> = {}): Promise<t.EntityDetail> {
    return this.#routes.get("entities/{entity_id}", options, id);
  }

  /** Return how two entities, given by name or id, are connected. Each step is quoted. */
  paths(start: string, end: string, options: t.PathOptions = {}): Promise<t.Paths> {
    return this.#routes.send("post", "paths", { start, end, ...options });
  }

  /** List the open disputes. */
  disputes(): Promise<t.Dispute[]> {
    return this.#routes.list("disputes");
  }

  /** Settle a dispute: the claim `keep` supersedes all that disagree with it, or `both` stand. */
  resolve(id: string, { keep }: { keep: string }): Promise<t.DecisionInfo> {
    return this.#routes.send("post", "disputes/{dispute_id}/resolve", { keep }, { id, ...ONCE });
  }

  /** Undo a decision that a claim replaces or disputes another. */
  undo(id: string): Promise<t.DecisionInfo> {
    return this.#routes.send("post", "decisions/{decision_id}/undo", undefined, { id, ...ONCE });
  }

  /** Wait until indexing has caught up or the time is up. */
  settle(seconds = 60, { source_ids }: { source_ids?: string[] } = {}): Promise<t.Settled> {
    return settle(this.#routes, seconds, source_ids);
  }

  /** Return what the Brain holds, and how far indexing has got. */
  status(): Promise<t.BrainStatus> {
    return this.#routes.get("status");
  }

  /** Return the Brain's extractor, after switching to `name` if that is given. */
  extractor(name?: string): Promise<t.ExtractorInfo> {
    if (name === undefined) return this.#routes.get("extractor");
    return this.#routes.send("put", "extractor", { name }, ONCE);
  }

  /** Return what the Brain uses the chat model for, after making any choice that is given. */
  model(choice?: t.ModelOptions): Promise<t.ModelInfo> {
    if (choice === undefined) return this.#routes.get("model");
    return this.#routes.send("put", "model", choice, OF_A_MODEL);
  }

  /** Call any JSON route. A path that does not start with a slash lies inside the Brain. */
  async request(method: string, path: string, body?: object): Promise<Record<string, unknown>> {
    const whole = path.startsWith("/") ? path : this.#routes.path(path);
    const answer = await this.#routes.session.json({ method, path: whole, body });
    return answer as Record<string, unknown>;
  }

  /** Return some fields with the scope that this client is bound to, unless they name one. */
  #placed<T extends { scope?: string | null }>(fields: T & object): T {
    return this.scope === null ? fields : { ...fields, scope: fields.scope ?? this.scope };
  }
}
