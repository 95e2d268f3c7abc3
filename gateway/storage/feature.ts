import type { StorageConfig } from "../../core/backup/store.ts";
import { defineFeature } from "../../core/features/feature.ts";
import { storageRoutes } from "./routes.ts";
/** The database as a whole: its size, and backups of it. */
export const storageFeature = defineFeature({
  name: "storage",
  open: (runtime, config: StorageConfig) => ({ routes: (server) => storageRoutes(server, runtime, config) }),
});
