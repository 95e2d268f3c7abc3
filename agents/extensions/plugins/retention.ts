import type { RetentionRules } from "../../../core/retention/policy.ts";
import { pluginFiles, pluginRevisions, plugins } from "./tables.ts";
export const pluginsRetention: RetentionRules = {
  kept: { madeByPeople: [plugins, pluginRevisions, pluginFiles] },
};
