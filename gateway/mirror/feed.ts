import { setTimeout as sleep } from "node:timers/promises";
import { max } from "drizzle-orm";
import { type Actor, hasRole } from "../../core/chat/roles.ts";
import type { Db } from "../../core/db/store.ts";
import type { MirrorLine } from "../../core/mirror/events.ts";
import { events } from "../../core/mirror/tables.ts";
import type { Session } from "../../core/sessions/sessions.ts";
import { homesOf, maySee } from "../../core/sessions/visibility.ts";
import { mirrorPage } from "./read.ts";

const POLL_MS = 250;

export interface News {
  entries: { line: MirrorLine; home?: Session }[];
  /** More is waiting already. */
  isBehind: boolean;
}

/**
 * Reads the mirror for any number of listeners. They all wait for the same beat, and those at one position share one
 * query, so everyone who has caught up costs as much as one. With nobody listening it does nothing.
 */
export class Feed {
  readonly #db: Db;
  #beat: { comes: Promise<void>; reads: Map<number, Promise<News>> } | undefined;

  constructor(db: Db) {
    this.#db = db;
  }

  async latestSeq(): Promise<number> {
    const [row] = await this.#db.select({ seq: max(events.seq) }).from(events);
    return row?.seq ?? 0;
  }

  async read(after: number): Promise<News> {
    const { lines, isFull } = await mirrorPage(this.#db, after);
    const homes = await homesOf(
      this.#db,
      lines.flatMap(({ sessionId }) => sessionId ?? []),
    );
    const entries = lines.map((line) => ({ line, home: homes.get(line.sessionId ?? "") }));
    return { entries, isBehind: isFull };
  }

  readOnNextBeat(after: number): Promise<News> {
    this.#beat ??= {
      comes: sleep(POLL_MS).then(() => {
        this.#beat = undefined;
      }),
      reads: new Map(),
    };
    const { comes, reads } = this.#beat;
    const news = reads.get(after) ?? comes.then(() => this.read(after));
    reads.set(after, news);
    return news;
  }
}

/** The line as far as the actor may see it. */
export function shownTo(actor: Actor, { line, home }: News["entries"][number]): MirrorLine | undefined {
  if (actor.role === "admin" || (home && maySee(actor, home))) return line;
  if (line.type === "record.changed" && !line.sessionId) return { ...line, by: undefined };
  // An operator decides every request, wherever it was made.
  if (line.type === "approval.changed" && hasRole(actor.role, "operator")) return line;
  return undefined;
}
