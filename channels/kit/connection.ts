import { type Channel, ChannelError } from "../../core/chat/channel.ts";

/** One connection to a platform, from the first request for it until it is closed. */
export interface Connection {
  readonly platform: string;
  /** Aborts when the gateway lets go. The connection then ends by itself. */
  readonly signal: AbortSignal;
  /** Tells the gateway that it is listening. */
  opened(): void;
  /** With no failure where the platform asked for a fresh connection. The first call tells what happened. */
  end(failure?: unknown): void;
  /** Ends it with a failure that completes a sentence about the platform, such as "went silent". */
  lose(what: string): void;
  /** Fails it unless `opened`, or the function returned, is called in time. */
  openWithin(ms: number): () => void;
  /** Calls `beat` until it is closed. */
  every(ms: number, beat: () => void): void;
  /** Does one piece of work at a time, in order. If one throws, the connection fails and later ones are dropped. */
  inTurn<Result>(work: () => Result | Promise<Result>): Promise<Result>;
  /** Settles once all that was put in turn so far is done, and rejects if any of it threw. */
  handled(): Promise<unknown>;
}

/** Called once, however the connection ended. */
export type Close = (failure: unknown) => void | Promise<void>;

/**
 * Makes a channel's `connect` of `open`, which dials, starts to listen and returns what hangs up. It settles only after
 * all work in turn is done, and never rejects once the gateway has let go.
 */
export function holdConnection(
  platform: string,
  open: (connection: Connection) => Promise<Close>,
): NonNullable<Channel["connect"]> {
  return async (signal, onOpen) => {
    let end: Connection["end"] = () => {};
    const ended = new Promise<unknown>((resolve) => {
      end = resolve;
    });
    const stop = () => end();
    const lose = (what: string) => end(new ChannelError("unavailable", `${platform} ${what}.`));
    const beats: NodeJS.Timeout[] = [];
    let deadline: NodeJS.Timeout | undefined;
    let last: Promise<unknown> = Promise.resolve();

    const connection: Connection = {
      ...{ platform, signal, end, lose },
      opened() {
        clearTimeout(deadline);
        onOpen();
      },
      openWithin(ms) {
        deadline = setTimeout(lose, ms, "did not open the connection in time");
        return () => clearTimeout(deadline);
      },
      every: (ms, beat) => void beats.push(setInterval(beat, ms)),
      inTurn(work) {
        const done = last.then(work);
        done.catch(end);
        last = done;
        return done;
      },
      handled: () => last,
    };

    signal.addEventListener("abort", stop);
    try {
      signal.throwIfAborted();
      const close = await open(connection);
      const failure = await ended;
      await close(failure);
      await last;
      if (failure) throw failure;
    } catch (error) {
      if (!signal.aborted) throw error;
    } finally {
      for (const timer of [deadline, ...beats]) clearTimeout(timer);
      signal.removeEventListener("abort", stop);
    }
  };
}
