import { mayPass } from "../../../core/db/unavailable.ts";
import type { Runtime } from "../../../core/runtime/runtime.ts";
import { currentTraceId } from "../../../core/util/log.ts";
import type { Ended } from "../../../gateway/api/follow.ts";

/** A run that was taken in and gave no answer. */
export class Failure extends Error {
  readonly status: number;
  readonly code: string;

  constructor(status: number, code: string, message: string) {
    super(message);
    this.status = status;
    this.code = code;
  }

  get body() {
    const type =
      this.status >= 500 ? "server_error" : this.status === 429 ? "rate_limit_error" : "invalid_request_error";
    return { message: this.message, type, code: this.code };
  }
}

export function failureOf({ result }: Ended, modelCalls: number, wantsJson: boolean): Failure | undefined {
  if (!result) return undefined;
  const { ending, text } = result;
  if (ending === "failed") return new Failure(502, "run_failed", text);
  if (ending === "cancelled") return new Failure(409, "run_stopped", text);
  if (ending === "limit" && (modelCalls === 0 || wantsJson)) return new Failure(429, "limit_reached", text);
  return ending === "no_model" && wantsJson ? new Failure(503, "no_model", text) : undefined;
}

export function asFailure({ log }: Runtime, err: unknown, clientLeft: boolean): Failure {
  if (err instanceof Failure) return err;
  if (!clientLeft) log.error({ err }, "Lost sight of a run");
  const problem = mayPass(err) ? "The database is unavailable." : "Something went wrong here.";
  return new Failure(500, "internal_error", `${problem} The run may go on; its trace is ${currentTraceId()}.`);
}
