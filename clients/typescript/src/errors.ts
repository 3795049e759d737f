/** The root of every error that the client throws. `code` is stable; the message is not. */
export class RecollectError extends Error {
  override name = "RecollectError";
  readonly code: string;
  static readonly code: string = "internal_error";

  constructor(message: string, code?: string) {
    super(message);
    this.code = code ?? new.target.code;
  }
}

/** No key, or one that is unknown, revoked or expired. */
export class Unauthorized extends RecollectError {
  override name = "Unauthorized";
  static override readonly code = "unauthorized";
}

/** The key's role or scopes do not allow this. */
export class Forbidden extends RecollectError {
  override name = "Forbidden";
  static override readonly code = "forbidden";
}

/** There is no such thing, or the key may not see it. */
export class NotFound extends RecollectError {
  override name = "NotFound";
  static override readonly code = "not_found";
}

/** The request disagrees with what is stored. */
export class Conflict extends RecollectError {
  override name = "Conflict";
  static override readonly code: string = "conflict";
}

/** A claim cannot stand beside the claims with these ids. */
export class ClaimConflict extends Conflict {
  override name = "ClaimConflict";
  static override readonly code = "claim_conflict";
  readonly claims: string[];

  constructor(message: string, claims: string[], code?: string) {
    super(message, code);
    this.claims = claims;
  }
}

/** The input is past a size limit. */
export class TooLarge extends RecollectError {
  override name = "TooLarge";
  static override readonly code = "too_large";
}

/** The input was refused, and nothing was written. */
export class InvalidInput extends RecollectError {
  override name = "InvalidInput";
  static override readonly code = "invalid_input";
}

/** The key has sent too many requests. Nothing was done, and trying again soon will work. */
export class RateLimited extends RecollectError {
  override name = "RateLimited";
  static override readonly code = "rate_limited";
}

/** A server or model cannot be reached just now. Trying again may work. */
export class Unavailable extends RecollectError {
  override name = "Unavailable";
  static override readonly code = "unavailable";
}

/** The settings cannot work as they are. */
export class SetupError extends RecollectError {
  override name = "SetupError";
  static override readonly code = "setup_error";
}
