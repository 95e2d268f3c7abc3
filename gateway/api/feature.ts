import { defineFeature } from "../../core/features/feature.ts";
import { isAtRest } from "../../core/retention/in-use.ts";
import { byAge } from "../../core/retention/policy.ts";
import { messageRoutes } from "./message-routes.ts";
import { runRoutes } from "./run-routes.ts";
import type { ApiIntake } from "./said.ts";
import { apiRuns } from "./tables.ts";

/** The way in for the console, the terminal, editors and other API clients. */
export const apiFeature = defineFeature({
  retention: { sweep: { messages: [byAge("conversations", apiRuns.createdAt, isAtRest(apiRuns.sessionId))] } },
  open: (_runtime, _config: unknown, { apiIntake }: { apiIntake: ApiIntake }) => ({
    routes(server) {
      messageRoutes(server, apiIntake);
      runRoutes(server, apiIntake);
    },
  }),
});
