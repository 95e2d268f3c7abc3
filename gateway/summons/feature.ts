import { sql } from "drizzle-orm";
import { defineFeature } from "../../core/features/feature.ts";
import type { FeatureMetrics } from "../../core/metrics/feature-metrics.ts";
import { WITHDRAWN } from "../../core/outbox/reach.ts";
import { attempts, outbox } from "../../core/outbox/tables.ts";
import { byAge, isBefore, isIn, type Sweep } from "../../core/retention/policy.ts";
import { transact } from "../../core/runtime/runtime.ts";
import { DAY_MS, later } from "../../core/util/clock.ts";
import type { Admitting } from "./acknowledge.ts";
import { type CarrierNeeds, Carriers, type TakeReport } from "./carriers.ts";
import { type SummonsConfig, summonsSections } from "./config.ts";
import { followAttempts } from "./follow.ts";
import { takeReport } from "./reports.ts";
import { callbackRoutes, linkRoutes } from "./routes.ts";
import { sendSummonses } from "./sender.ts";

/** However short the period, it counts against a cap for a day. */
const isSpent = ({ now }: Sweep) =>
  sql`${isBefore(attempts.begunAt, later(now, -DAY_MS))} and not ${isIn(outbox.attemptId, attempts.id)}`;

const metrics: FeatureMetrics = {
  count({ counter }, { telemetry }) {
    const summonses = counter(
      "summonses",
      "Pushes, mails, SMS and calls that left the outbox",
      "channel",
      "way",
      "outcome",
    );
    telemetry.on("committed", (commit) => {
      for (const { event } of commit) {
        if (event.type !== "delivery.ended" || !event.way || event.error?.startsWith(WITHDRAWN)) continue;
        summonses.inc({ channel: event.to.channel, way: event.way, outcome: event.state });
      }
    });
  },
};

/** Pushes, mails, SMS and calls: sending them, and taking what comes back. */
export const summonsFeature = defineFeature({
  config: summonsSections,
  retention: { sweep: { records: [byAge("conversations", attempts.begunAt, isSpent)] } },
  metrics,
  open(runtime, config: SummonsConfig, needs: CarrierNeeds & { gateway: Admitting }) {
    const { gateway, publicUrl } = needs;
    const report: TakeReport = (channel, said) => transact(runtime, (tx) => takeReport(tx, gateway, channel, said));
    const carriers = new Carriers(runtime, needs, report);
    return {
      routes(server) {
        callbackRoutes(server, carriers, publicUrl);
        linkRoutes(server, runtime, gateway);
      },
      jobs: [sendSummonses(runtime, config, carriers, publicUrl), followAttempts(runtime, config, carriers, report)],
    };
  },
});
