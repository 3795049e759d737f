/** The routes inside one Brain, each typed by its entry in the OpenAPI document. */

import type { paths } from "./schema.js";
import { segment, type Session } from "./session.js";
import type { Complete, WithDates } from "./types.js";

type Method = "get" | "post" | "put" | "delete";
type Inside = "/v1/brains/{name}/";
type Served<M extends Method> = {
  [P in keyof paths]: paths[P][M] extends object ? P : never;
}[keyof paths];
type Shortened<P> = P extends `${Inside}${infer Rest}` ? Rest : never;
type Route<M extends Method> = Shortened<Served<M>>;
type Operation<M extends Method, R extends Route<M>> = paths[`${Inside}${R}` & keyof paths][M];
type Json<T> = T extends { content: { "application/json": infer Value } } ? Value : never;
type Responses<O> = O extends { responses: infer All } ? All : never;
type Successes<All> = All[keyof All & (200 | 201 | 202)];

type Reply<M extends Method, R extends Route<M>> = Complete<
  Json<Successes<Responses<Operation<M, R>>>>
>;
type Body<M extends Method, R extends Route<M>> =
  Operation<M, R> extends { requestBody?: infer Sent } ? WithDates<Json<Sent>> : never;
export type Query<R extends Route<"get">> =
  Operation<"get", R> extends { parameters: { query?: infer Given } }
    ? WithDates<NonNullable<Given>>
    : never;
type Listed<R extends Route<"get">> = Reply<"get", R> extends { items: (infer T)[] } ? T : never;

interface Options {
  /** Takes the place of the name in braces. */
  id?: string;
  repeatable?: boolean;
  held?: number;
}

const PAGE_ITEMS = 500;

export class Routes {
  readonly session: Session;
  readonly #brain: string;

  constructor(session: Session, brain: string) {
    this.session = session;
    this.#brain = brain;
  }

  /** Return the whole path of a path inside the Brain. */
  path(inside: string, id?: string): string {
    const filled = id === undefined ? inside : inside.replace(/\{\w+\}/, () => segment(id));
    return `/v1/brains/${segment(this.#brain)}/${filled}`.replace(/\/$/, "");
  }

  async get<R extends Route<"get">>(
    route: R,
    query?: Query<R> & object,
    id?: string,
  ): Promise<Reply<"get", R>> {
    const found = await this.session.json({ method: "GET", path: this.path(route, id), query });
    return found as Reply<"get", R>;
  }

  /** Send a request that is repeatable unless its options say otherwise. */
  async send<M extends Exclude<Method, "get">, R extends Route<M> & string>(
    method: M,
    route: R,
    body?: Body<M, R>,
    { id, repeatable = true, held }: Options = {},
  ): Promise<Reply<M, R>> {
    const call = { method, path: this.path(route, id), body, repeatable, held };
    return (await this.session.json(call)) as Reply<M, R>;
  }

  /** Return every item of a list, from all of its pages. */
  async list<R extends Route<"get">>(route: R, wanted?: Query<R> & object): Promise<Listed<R>[]> {
    const items: Listed<R>[] = [];
    let cursor: string | null = null;
    do {
      const query: object = { ...wanted, limit: PAGE_ITEMS, cursor };
      const found = await this.session.json({ method: "GET", path: this.path(route), query });
      const page = found as { items: Listed<R>[]; next_cursor: string | null };
      items.push(...page.items);
      cursor = page.next_cursor;
    } while (cursor);
    return items;
  }
}
