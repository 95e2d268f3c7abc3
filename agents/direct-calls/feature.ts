import { defineFeature } from "../../core/features/feature.ts";
import type { Roster } from "../roster/roster.ts";
import type { Toolbox } from "../toolbox/toolbox.ts";
import { toolRoutes } from "./routes.ts";
/** Listing the agents and their tools, and calling one with no model. */
export const directCallsFeature = defineFeature({
  open: (runtime, _config: unknown, { roster, toolbox }: { roster: Roster; toolbox: Toolbox }) => ({
    routes: (server) => toolRoutes(server, runtime, roster, toolbox),
  }),
});
