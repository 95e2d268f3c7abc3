import { type Contribution, defineFeature } from "../../core/features/feature.ts";
import type { Runtime } from "../../core/runtime/runtime.ts";
import { describeSenders } from "../alerts/intake.ts";
import type { AlertsConfig } from "../alerts/senders/registry.ts";
import { tellAdminsOfUnread } from "../alerts/unread/notify.ts";
import { type ChangesConfig, changeSections } from "./config.ts";
import { correlateChangesTool } from "./correlate.ts";
import { changesRetention } from "./retention.ts";
import { changeRoutes } from "./routes.ts";
import { recentChangesTool } from "./tool.ts";

export const changesFeature = defineFeature({
  name: "changes",
  config: changeSections,
  retention: changesRetention,
  probe: async ({ change_sources, server }: ChangesConfig & { server: { public_url?: string } }) =>
    describeSenders("change", change_sources, server.public_url),
  open,
});

function open(runtime: Runtime, config: ChangesConfig & AlertsConfig): Contribution {
  const takesChanges = Object.keys(config.change_sources).length > 0;
  return {
    tools: takesChanges ? [recentChangesTool(runtime), correlateChangesTool(runtime)] : [],
    routes: (server) => changeRoutes(server, runtime, config),
    jobs: takesChanges || Object.keys(config.alert_sources).length > 0 ? [tellAdminsOfUnread(runtime)] : [],
  };
}
