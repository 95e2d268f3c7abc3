import { defineFeature } from "../../core/features/feature.ts";
import { messageRoutes } from "./message-routes.ts";
import { runRoutes } from "./run-routes.ts";
import type { Reception } from "./said.ts";

/** The way in for the console, the terminal, editors and other API clients. */
export const apiFeature = defineFeature({
  name: "api",
  open: (_runtime, _config: unknown, { reception }: { reception: Reception }) => ({
    routes(server) {
      messageRoutes(server, reception);
      runRoutes(server, reception);
    },
  }),
});
