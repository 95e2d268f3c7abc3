/** The database is closed, or cannot be reached. */
export class StoreUnavailable extends Error {}

/** Connection faults, exhausted resources, shutdown, I/O faults, a standby after failover, a transaction timed out. */
const SQL_STATES = /^(08(?!P01)|53|57P|58|25006|25P03)/;
const SYSTEM_CODES = /^(ECONN[A-Z]+|EPIPE|ETIMEDOUT|ENOTFOUND|EAI_AGAIN|E(HOST|NET)(UNREACH|DOWN)|ENOSPC|EDQUOT|EIO)$/;
/** pg gives these no code. */
const DRIVER_MESSAGES = /^(Connection terminated|Client .* is not queryable|timeout exceeded when|Cannot use a pool)/;

/** A lost race or a deadlock, a lock that was not had in time, a statement that timed out or was cancelled. */
const INTERRUPTED = /^(40|55P03|57014)/;

/** True when the same request may succeed later; false for a bug or bad data, which would fail again. */
export function mayPass(error: unknown): boolean {
  if (!(error instanceof Error)) return false;
  return isStoreUnavailable(error) || ("code" in error && INTERRUPTED.test(String(error.code))) || mayPass(error.cause);
}

/** The fault is the whole store's, and has nothing to do with the request that met it. */
export function isStoreUnavailable(error: unknown): boolean {
  if (!(error instanceof Error)) return false;
  if (error instanceof StoreUnavailable || DRIVER_MESSAGES.test(error.message)) return true;
  const code = "code" in error ? String(error.code) : "";
  if (SQL_STATES.test(code) || SYSTEM_CODES.test(code)) return true;
  return isStoreUnavailable(error instanceof AggregateError ? error.errors[0] : error.cause);
}
