import { defineFeature } from "../../core/features/feature.ts";
import type { Connections } from "../connections/connection.ts";
import { supervise } from "../connections/supervisor.ts";
import { type OutboxConfig, outboxSections } from "./config.ts";
import { outboxHealth, outboxMetrics } from "./monitoring.ts";
import { Receipts } from "./receipts.ts";
import { outboxRetention } from "./retention.ts";
import { deliveryRoutes } from "./routes.ts";
import { Sender } from "./sender.ts";
import { watchOutbox } from "./watch.ts";

interface Needs {
  gateway: { connections: Connections };
  publicUrl?: string;
}

export const outboxFeature = defineFeature({
  config: outboxSections,
  checkConfig: ({ delivery }: OutboxConfig, references, directory) =>
    references.each(["delivery", "notify"], delivery.notify, (target) => directory.problemWithTarget(target)),
  retention: outboxRetention,
  metrics: outboxMetrics,
  health: outboxHealth,
  open: (runtime, { delivery }: OutboxConfig, { gateway: { connections }, publicUrl }: Needs) => {
    const settings = { ...delivery, publicUrl };
    const supervised = [...connections.values()].map((connection) => {
      // They outlive a sender, whose lease runs out while the database takes no writes.
      const receipts = new Receipts(runtime);
      return supervise(runtime, connection, (lease) => new Sender(runtime, connection, receipts, lease, settings));
    });
    return {
      routes: (server) => deliveryRoutes(server, runtime, connections),
      jobs: [
        ...supervised.flatMap(({ jobs }) => jobs),
        ...(connections.size > 0 ? [watchOutbox(runtime, delivery.notify)] : []),
      ],
      stop: () => Promise.allSettled(supervised.map(({ stop }) => stop())),
    };
  },
});
