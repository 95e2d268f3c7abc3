import { sql } from "drizzle-orm";
import { defineFeature } from "../../core/features/feature.ts";
import { outbox } from "../../core/outbox/tables.ts";
import { isAtRest } from "../../core/retention/in-use.ts";
import { byAge, isBefore, type Sweep } from "../../core/retention/policy.ts";
import { DAY_MS, later } from "../../core/util/clock.ts";
import type { Connections } from "../connections/connection.ts";
import { supervise } from "../connections/supervisor.ts";
import { type OutboxConfig, outboxSections } from "./config.ts";
import { outboxHealth, outboxMetrics } from "./monitoring.ts";
import { Receipts } from "./receipts.ts";
import { deliveryRoutes } from "./routes.ts";
import { Sender } from "./sender.ts";
import { watchOutbox } from "./watch.ts";

/** However short the period, somebody has this long after the last try to notice and send it again. */
const TIME_TO_RETRY_MS = 7 * DAY_MS;

const hasEnded = ({ now }: Sweep) =>
  sql`(state = 'sent' or state in ('unknown', 'failed') and ${isBefore(outbox.dueAt, later(now, -TIME_TO_RETRY_MS))})`;

interface Needs {
  gateway: { connections: Connections };
  publicUrl?: string;
}

export const outboxFeature = defineFeature({
  config: outboxSections,
  checkConfig: ({ delivery }: OutboxConfig, references, directory) =>
    references.each(["delivery", "notify"], delivery.notify, (target) => directory.problemWithTarget(target)),
  retention: {
    sweep: { messages: [byAge("conversations", outbox.createdAt, hasEnded, isAtRest(outbox.sessionId))] },
    busySessions: sql`select session_id from outbox where state = 'pending'`,
    filesInUse: sql`select message->'image'->>'fileId' from outbox where state = 'pending' or state in ('unknown', 'failed')`,
  },
  metrics: outboxMetrics,
  health: outboxHealth,
  open: (runtime, config: OutboxConfig, { gateway: { connections }, publicUrl }: Needs) => {
    const settings = {
      ...config.delivery,
      publicUrl,
      get notify() {
        return config.delivery.notify;
      },
    };
    const supervised = [...connections.values()].map((connection) => {
      // They outlive a sender, whose lease runs out while the database takes no writes.
      const receipts = new Receipts(runtime);
      return supervise(runtime, connection, (lease) => new Sender(runtime, connection, receipts, lease, settings));
    });
    return {
      routes: (server) => deliveryRoutes(server, runtime, connections),
      jobs: [
        ...supervised.flatMap(({ jobs }) => jobs),
        ...(connections.size > 0 ? [watchOutbox(runtime, settings)] : []),
      ],
      stop: () => Promise.allSettled(supervised.map(({ stop }) => stop())),
    };
  },
});
