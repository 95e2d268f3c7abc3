import { and, count, desc, eq, gt, inArray, isNull, lt, lte, or, sql } from "drizzle-orm";
import { literal } from "../../../core/chat/markdown.ts";
import { HOUR_MS, later, MINUTE_MS } from "../../../core/clock.ts";
import type { Db } from "../../../core/db/store.ts";
import { post } from "../../../core/outbox/post.ts";
import { type Runtime, type Tx, transact } from "../../../core/runtime.ts";
import { alertDeliveries } from "../tables.ts";
import { unreadNotices } from "./tables.ts";

export const UNREAD_JOB = "unread-deliveries";

type State = typeof alertDeliveries.$inferSelect.state;

const UNREAD: State[] = ["unreadable", "failed"];

/** Newest first; without a state, those that came to nothing. */
export function listAlertDeliveries(db: Db, query: { state?: State; cursor?: number; limit: number }) {
  const { id, source, state, error, content, alertCount, traceId, receivedAt } = alertDeliveries;
  const before = query.cursor === undefined ? undefined : lt(id, query.cursor);
  return db
    .select({ id, source, state, error, content, alertCount, traceId, receivedAt })
    .from(alertDeliveries)
    .where(and(inArray(state, query.state ? [query.state] : UNREAD), before))
    .orderBy(desc(id))
    .limit(query.limit);
}

/** A lost alert must not be a silent one. What comes within the hour after a notice is counted in the next. */
export function tellAdminsOfUnread(runtime: Runtime): void {
  runtime.background.add({
    name: UNREAD_JOB,
    everyMs: 5 * MINUTE_MS,
    async run() {
      for (const untold of await untoldBySource(runtime.db, runtime.clock.now())) {
        await transact(runtime, (tx) => tell(tx, untold));
      }
    },
  });
}

const mayBeTold = (now: Date) => lte(unreadNotices.toldAt, later(now, -HOUR_MS));

function untoldBySource(db: Db, now: Date) {
  const { id, source, state, error } = alertDeliveries;
  const isDue = or(isNull(unreadNotices.source), and(gt(id, unreadNotices.deliveryId), mayBeTold(now)));
  return db
    .select({
      source,
      total: count(),
      deliveryId: sql`max(${id})`.mapWith(Number),
      error: sql<string>`coalesce((array_agg(${error} order by ${id} desc))[1], '')`,
    })
    .from(alertDeliveries)
    .leftJoin(unreadNotices, eq(unreadNotices.source, source))
    .where(and(inArray(state, UNREAD), isDue))
    .groupBy(source);
}

async function tell(tx: Tx, untold: Awaited<ReturnType<typeof untoldBySource>>[number]): Promise<void> {
  const { source, total, deliveryId } = untold;
  const told = { deliveryId, toldAt: tx.now };
  // Of several gateways, the one whose write counts does the telling.
  const won = await tx
    .insert(unreadNotices)
    .values({ source, ...told })
    .onConflictDoUpdate({ target: unreadNotices.source, set: told, setWhere: mayBeTold(tx.now) })
    .returning();
  if (won.length === 0) return;
  const [name, reason] = [literal(source), literal(untold.error)];
  await post(tx, {
    to: await tx.directory.resolve(tx, tx.directory.admins(), tx.now),
    kind: "notice",
    say: (t) =>
      t(
        `Could not use ${total} ${total === 1 ? "delivery" : "deliveries"} from ${name}. Latest reason: ${reason}\n\nSee \`GET /api/alert-deliveries\`.`,
        `来自 ${name} 的 ${total} 条推送无法处理。最近的原因：${reason}\n\n详见 \`GET /api/alert-deliveries\`。`,
      ),
  });
}
