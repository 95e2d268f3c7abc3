import { API_CHANNEL } from "../../core/chat/address.ts";
import { NAMED_TARGETS } from "../../core/chat/targets.ts";
import { defineFeature } from "../../core/features/feature.ts";
import type { Connections } from "./connection.ts";
import { readChannelStates } from "./health.ts";
import { channelRoutes } from "./routes.ts";
import { channelHealth, channelMemory, channelUsage } from "./tables.ts";

const RESERVED_IDS: string[] = [...NAMED_TARGETS, API_CHANNEL, "origin", "key", "oidc", "system"];

export const connectionsFeature = defineFeature({
  checkConfig(_config: unknown, references, directory) {
    for (const section of ["channels", "notifiers"] as const) {
      for (const id of RESERVED_IDS.filter((reserved) => directory[section].has(reserved)))
        references.report([section, id], `"${id}" has a meaning of its own. Choose another name.`);
    }
  },
  retention: { kept: { presentState: [channelHealth, channelMemory, channelUsage] } },
  metrics: { read: readChannelStates },
  open: (runtime, _config: unknown, { gateway }: { gateway: { connections: Connections } }) => ({
    routes: (server) => channelRoutes(server, runtime, gateway.connections),
  }),
});
