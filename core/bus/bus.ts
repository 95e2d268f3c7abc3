import type { Signal } from "./signals.ts";

/**
 * Carries wake-ups and live signals: in process, or through Redis. Anything sent here may be lost, because Postgres
 * holds the truth and sweepers find what was missed. So sending never throws and never waits.
 */
export interface Bus {
  /** Asks some worker to look at a session. Wake-ups merge while one waits; one sent during a look causes another. */
  wake(sessionId: string): void;
  /** Starts taking wake-ups, at most `concurrency` at once. The returned function stops taking new ones. */
  onWake(look: (sessionId: string) => Promise<void>, concurrency: number): () => Promise<void>;
  /** Reaches the subscribers in every process, this one included, in the order sent. */
  publish(signal: Signal): void;
  /** The returned function unsubscribes. */
  subscribe<Type extends Signal["type"]>(type: Type, listener: (signal: Signal & { type: Type }) => void): () => void;
  /** False while Redis is unreachable; work then waits for the sweepers. */
  isConnected(): boolean;
  close(): Promise<void>;
}
