import { directoryOf, loadSettings } from "../config.ts";
import { warningsOf } from "../open-features.ts";
import { printable } from "../terminal.ts";
import type { Flags } from "./flags.ts";
import { labelWarnings } from "./routes/label-warnings.ts";

const SECTIONS = [
  "profiles",
  "agents",
  "channels",
  "people",
  "teams",
  "oidc",
  "rooms",
  "alert_sources",
  "alert_routes",
  "inhibit_rules",
  "time_intervals",
  "monitors",
  "webhooks",
  "change_sources",
  "services",
  "rotas",
  "escalations",
  "notifiers",
  "sources",
  "tools",
  "mcp_servers",
  "policies",
] as const;

export async function run(flags: Flags): Promise<void> {
  const settings = await loadSettings(flags.config);
  const { config, files, disabled, cluster } = settings;
  const rows = [
    ["files", files.join(", ") || "none, so the defaults apply"],
    ["mode", cluster ? "cluster" : "embedded"],
    ...SECTIONS.map((section) => [section, Object.keys(config[section]).join(", ")]),
  ];
  console.log(
    disabled.length > 0 ? "The configuration is valid, but parts are disabled." : "The configuration is valid.",
  );
  for (const [label = "", value] of rows) if (value) console.log(`  ${label.padEnd(16)}${value}`);
  for (const { section, id, reason } of disabled) console.error(`Warning: [${section}.${id}] is disabled: ${reason}`);
  const warnings = [...warningsOf(config, directoryOf(config, disabled)), ...(await labelWarnings(settings))];
  for (const warning of warnings) console.error(printable(`Warning: ${warning}`));
}
