import { defineFeature } from "../../core/features/feature.ts";
import { type Routing, routesSchema } from "./routing.ts";

export const inboundFeature = defineFeature({
  name: "inbound",
  config: { routes: routesSchema },
  checkConfig({ routes }: Pick<Routing, "routes">, references, directory) {
    for (const [id, { agent, channel }] of Object.entries(routes)) {
      references.agent(["routes", id, "agent"], agent);
      references.each(["routes", id, "channel"], channel, (name) => directory.problemWithChannel(name));
    }
  },
});
