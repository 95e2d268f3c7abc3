import { and, count, desc, eq, gt, gte, inArray, isNull, lt, lte, or, type SQL, sql } from "drizzle-orm";
import { literal } from "../../../core/chat/markdown.ts";
import type { Db } from "../../../core/db/store.ts";
import { tellAdmins } from "../../../core/outbox/post.ts";
import type { Job } from "../../../core/runtime/background.ts";
import { type Runtime, type Tx, transact } from "../../../core/runtime/runtime.ts";
import { HOUR_MS, later, MINUTE_MS } from "../../../core/util/clock.ts";
import type { Worded } from "../../../core/util/language.ts";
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

/** By the third try, a fault that may pass is worth a person's look. */
const TRIES_BEFORE_TELLING = 3;

interface Trouble {
  /** Follows the source's name in `unreadNotices`, so that one trouble never keeps another quiet. */
  suffix: string;
  which: SQL | undefined;
  pauseMs: number;
  say(total: number, source: string, reason: string, latest: number): Worded<string>;
}

const deliveries = (total: number) => `${total} ${total === 1 ? "delivery" : "deliveries"}`;

const TROUBLES: Trouble[] = [
  {
    suffix: "",
    which: eq(alertDeliveries.state, "unreadable"),
    pauseMs: HOUR_MS,
    say: (total, source, reason) => (t) =>
      t(
        `Could not use ${deliveries(total)} from ${source}. Latest reason: ${reason}\n\nSee \`GET /api/alert-deliveries\`.`,
        `来自 ${source} 的 ${total} 条推送无法处理。最近的原因：${reason}\n\n详见 \`GET /api/alert-deliveries\`。`,
      ),
  },
  {
    suffix: " failed",
    which: eq(alertDeliveries.state, "failed"),
    pauseMs: MINUTE_MS,
    say: (total, source, reason, latest) => (t) =>
      t(
        `⚠️ Nobody was paged for ${deliveries(total)} of alerts from ${source}. Latest reason: ${reason}\n\nReplay under Raw deliveries in the console, or with \`POST /api/alert-deliveries/${latest}/replay\`.`,
        `⚠️ 来自 ${source} 的 ${total} 条告警推送处理失败，未通知任何人。最近的原因：${reason}\n\n可在控制台的“原始推送”中重放，或调用 \`POST /api/alert-deliveries/${latest}/replay\`。`,
      ),
  },
  {
    suffix: " delayed",
    which: and(eq(alertDeliveries.state, "pending"), gte(alertDeliveries.attempts, TRIES_BEFORE_TELLING)),
    pauseMs: 10 * MINUTE_MS,
    say: (total, source, reason) => (t) =>
      t(
        `⚠️ Nobody has been paged yet for ${deliveries(total)} of alerts from ${source}. I will keep trying. Latest reason: ${reason}`,
        `⚠️ 来自 ${source} 的 ${total} 条告警推送尚未处理成功，将继续重试。最近的原因：${reason}`,
      ),
  },
];

/** A lost alert must not be a silent one. What comes within the pause after a notice is counted in the next. */
export function tellAdminsOfUnread(runtime: Runtime): Job {
  return {
    name: UNREAD_JOB,
    role: "gateway",
    everyMs: MINUTE_MS,
    async run() {
      for (const trouble of TROUBLES) {
        for (const untold of await untoldBySource(runtime.db, trouble, runtime.clock.now())) {
          await transact(runtime, (tx) => tell(tx, trouble, untold));
        }
      }
    },
  };
}

const mayBeTold = ({ pauseMs }: Trouble, now: Date) =>
  or(lte(unreadNotices.toldAt, later(now, -pauseMs)), gt(unreadNotices.toldAt, later(now, pauseMs)));

function untoldBySource(db: Db, trouble: Trouble, now: Date) {
  const { id, source, error } = alertDeliveries;
  const isDue = or(isNull(unreadNotices.source), and(gt(id, unreadNotices.deliveryId), mayBeTold(trouble, now)));
  return db
    .select({
      source,
      total: count(),
      deliveryId: sql`max(${id})`.mapWith(Number),
      error: sql<string>`coalesce((array_agg(${error} order by ${id} desc))[1], '')`,
    })
    .from(alertDeliveries)
    .leftJoin(unreadNotices, eq(unreadNotices.source, sql`${source} || ${trouble.suffix}`))
    .where(and(trouble.which, isDue))
    .groupBy(source);
}

async function tell(tx: Tx, trouble: Trouble, untold: Awaited<ReturnType<typeof untoldBySource>>[number]) {
  const { source, total, deliveryId, error } = untold;
  const told = { deliveryId, toldAt: tx.now };
  // Of several gateways, the one whose write counts does the telling.
  const won = await tx
    .insert(unreadNotices)
    .values({ source: source + trouble.suffix, ...told })
    .onConflictDoUpdate({ target: unreadNotices.source, set: told, setWhere: mayBeTold(trouble, tx.now) })
    .returning();
  if (won.length > 0) await tellAdmins(tx, trouble.say(total, literal(source), literal(error), deliveryId));
}
