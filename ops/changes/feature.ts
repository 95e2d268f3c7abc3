import type { Runtime } from "../../core/runtime.ts";
import { tellAdminsOfUnread } from "../alerts/unread/notify.ts";
import type { OpsConfig } from "../config.ts";
import type { Feature } from "../desk.ts";
import { correlateChangesTool } from "./correlate.ts";
import { recentChangesTool } from "./tool.ts";

export function changesFeature(runtime: Runtime, config: OpsConfig): Feature {
  const takesChanges = Object.keys(config.change_sources).length > 0;
  return {
    tools: takesChanges ? [recentChangesTool(runtime), correlateChangesTool(runtime)] : [],
    startJobs() {
      if (takesChanges || Object.keys(config.alert_sources).length > 0) tellAdminsOfUnread(runtime);
    },
  };
}
