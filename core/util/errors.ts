import { english, type Worded } from "./language.ts";
/** The caller's mistake. Its message names the cause and the remedy, and is shown to them as it is. */
export class Refusal extends Error {
  readonly status: number;
  readonly code: string;

  constructor(status: 400 | 401 | 403 | 404 | 409 | 413 | 429 | 503, code: string, message: string) {
    super(message);
    this.status = status;
    this.code = code;
  }
}

/**
 * Worded as plain text, for a chat in either language as well as for the API. It is thrown before anything is changed,
 * so a command can answer with it and still commit.
 */
export class WordedRefusal extends Refusal {
  readonly say: Worded<string>;

  constructor(status: 400 | 403 | 404 | 409 | 429, code: string, say: Worded<string>) {
    super(status, code, say(english));
    this.say = say;
  }
}

/** Wrong config or wrong use of the command line: the program prints the message and exits with 2. */
export class UsageError extends Error {}

/** One line for a person, with the causes that libraries tuck away ("fetch failed: connect ECONNREFUSED"). */
export function describeError(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  const cause = error instanceof AggregateError ? error.errors[0] : error.cause;
  if (cause === undefined) return error.message;
  const reason = describeError(cause);
  // drizzle puts the statement and its parameters, which are users' text, in its own message.
  if (/^$|^Failed query:|^All promises were rejected$/.test(error.message)) return reason;
  return error.message.includes(reason) ? error.message : `${error.message}: ${reason}`;
}
