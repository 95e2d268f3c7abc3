import { defineFeature } from "../../core/features/feature.ts";
import { readInbox } from "./metrics.ts";
import { sessionsRetention } from "./retention.ts";
import { sessionRoutes } from "./routes.ts";
/** Conversations as a whole: listing them, counting those that wait, and pruning old ones. */
export const sessionsFeature = defineFeature({
  retention: sessionsRetention,
  metrics: { read: readInbox },
  open: (runtime) => ({ routes: (server) => sessionRoutes(server, runtime) }),
});
