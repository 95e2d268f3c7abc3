import { AsyncLocalStorage } from "node:async_hooks";
import { randomUUID } from "node:crypto";
import { type DestinationStream, destination, type Logger, pino } from "pino";
import { describeError } from "./errors.ts";

export type Log = Logger;

const traces = new AsyncLocalStorage<string>();

export const newTraceId = (): string => randomUUID().replaceAll("-", "");
export const currentTraceId = (): string | undefined => traces.getStore();

/** Everything logged or stored inside `work` carries the id, so one search follows a message from intake to delivery. */
export const withTrace = <T>(traceId: string, work: () => T): T => traces.run(traceId, work);

export interface LogOptions {
  level: string;
  redact<T>(value: T): T;
  /** Default: standard error. */
  to?: DestinationStream;
}

/** JSON lines. Pass a failure as `{ err }`: only its text is kept, since SDK errors carry whole requests. */
export function createLog({ level, redact, to = destination({ fd: 2, sync: true }) }: LogOptions): Log {
  return pino(
    {
      level,
      base: undefined,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
      serializers: { err: describeError },
      mixin: () => ({ traceId: currentTraceId() }),
      hooks: { streamWrite: (line) => `${JSON.stringify(redact(JSON.parse(line)))}\n` },
    },
    to,
  );
}
