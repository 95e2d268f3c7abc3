import { randomUUID } from "node:crypto";
import type { Callback } from "../../core/chat/channel.ts";
import type { Runtime } from "../../core/runtime/runtime.ts";
import { chunked, mapGently } from "../../core/util/collections.ts";
import { Refusal } from "../../core/util/errors.ts";
import { clip, oneLine } from "../../core/util/text.ts";
import { digestOf } from "../alerts/alert.ts";
import { demandProof } from "../alerts/senders/proof.ts";
import { keepUnread } from "../alerts/unread/keep.ts";
import { CHANGE_SENDERS, type ChangeSource } from "./config.ts";
import type { Change, ParsedChanges } from "./senders/sender.ts";
import { changes } from "./tables.ts";

const ROWS_PER_INSERT = 1000;

/** Checks and stores, and returns what to answer. */
export async function acceptChanges(runtime: Runtime, id: string, source: ChangeSource, request: Callback) {
  const proof = CHANGE_SENDERS[source.type].authenticate?.(request, source) ?? "absent";
  demandProof(proof, request, source.secret, `change_sources.${id}`);
  const { changes: reported = [], unread = [] } = await read(request, source);
  const rows = await mapGently(reported, (change) => rowOf(runtime, id, change));
  let stored = 0;
  for (const some of chunked(rows, ROWS_PER_INSERT)) {
    const insert = runtime.db.insert(changes).values(some);
    stored += (await insert.onConflictDoNothing().returning({ id: changes.id })).length;
  }
  const error = await keepUnread(runtime, `changes/${id}`, unread);
  if (error && rows.length === 0) {
    throw new Refusal(400, "unreadable_change", `This is not what a source of type ${source.type} sends: ${error}`);
  }
  return { stored, ...(error && { unreadable: unread.length, error }) };
}

async function read(request: Callback, source: ChangeSource): Promise<ParsedChanges> {
  try {
    return await CHANGE_SENDERS[source.type].parse(request, source);
  } catch (cause) {
    if (cause instanceof Refusal) throw cause;
    return { unread: [{ sent: request.body, cause }] };
  }
}

function rowOf({ clock, redact }: Runtime, source: string, change: Change): typeof changes.$inferInsert {
  const { id, at, summary, ...facts } = redact(change);
  const now = clock.now();
  return {
    ...facts,
    source,
    // With neither an id nor a time, a repeat may well be the same flag switched again.
    identity: (id ?? at) ? digestOf(change) : randomUUID(),
    // A sender's clock that runs ahead must not hide a change from "the last hour".
    at: at && new Date(at) < now ? new Date(at) : now,
    summary: clip(oneLine(summary ?? [facts.service ?? facts.name, facts.version].filter(Boolean).join(" ")), 500),
  };
}
