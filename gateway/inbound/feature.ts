import { defineFeature } from "../../core/features/feature.ts";
import { isAtRest } from "../../core/retention/in-use.ts";
import { byAge } from "../../core/retention/policy.ts";
import { chatMessages } from "../affinity/tables.ts";
import { type Routing, routesSchema } from "./routing.ts";
import { received } from "./tables.ts";

export const inboundFeature = defineFeature({
  config: { routes: routesSchema },
  checkConfig({ routes }: Pick<Routing, "routes">, references, directory) {
    for (const [id, { agent, channel }] of Object.entries(routes)) {
      references.agent(["routes", id, "agent"], agent);
      references.each(["routes", id, "channel"], channel, (name) => directory.problemWithChannel(name));
    }
  },
  retention: {
    sweep: {
      intake: [byAge("intake", received.at)],
      messages: [byAge("conversations", chatMessages.at, isAtRest(chatMessages.sessionId))],
    },
  },
});
