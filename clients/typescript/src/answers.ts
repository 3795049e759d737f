/** What a server's answer means. */

import * as errors from "./errors.js";
import type { Problem } from "./types.js";

export interface Answer {
  status: number;
  text: string;
  retryAfter: string;
}

const BY_STATUS: Record<number, new (message: string, code?: string) => errors.RecollectError> = {
  401: errors.Unauthorized,
  403: errors.Forbidden,
  404: errors.NotFound,
  409: errors.Conflict,
  413: errors.TooLarge,
  422: errors.InvalidInput,
  429: errors.RateLimited,
  502: errors.Unavailable,
  503: errors.Unavailable,
  504: errors.Unavailable,
};

/** Return the text of a success, or throw the error that the answer stands for. */
export function textOf({ status, text }: Answer, origin: string): string {
  if (status >= 200 && status < 300) return text;
  if (status < 400) throw notRecollect(status, origin);
  const problem: Partial<Problem> = parsed(text) ?? {};
  const message = problem.detail ?? `${origin} answered ${status}`;
  if (problem.conflicts) throw new errors.ClaimConflict(message, problem.conflicts, problem.code);
  throw new (BY_STATUS[status] ?? errors.RecollectError)(message, problem.code);
}

/** Return the JSON of a success, or throw the error that the answer stands for. */
export function jsonOf(answer: Answer, origin: string): object {
  const value = parsed(textOf(answer, origin) || "{}");
  if (!value) throw notRecollect(answer.status, origin);
  return value;
}

function notRecollect(status: number, origin: string): Error {
  return new errors.RecollectError(`${origin} answered ${status}, but not as Recollect`);
}

function parsed(text: string): object | null {
  try {
    const value: unknown = JSON.parse(text);
    return typeof value === "object" && !Array.isArray(value) ? value : null;
  } catch {
    return null;
  }
}
