import { isWithin, type KeyPath } from "../../core/config/table.ts";

/**
 * The sections that are read once, at the start. Every other one changes while the process runs, so whoever reads it
 * does so at each use, or is a feature that `reopens`.
 */
const FIXED_SECTIONS: string[] = [
  "advisor",
  "agents",
  "apis",
  "approvals",
  "audit",
  "channels",
  "delivery",
  "disabled_mcp_servers",
  "heartbeat",
  "hooks",
  "instructions",
  "knowledge_bases",
  "limits",
  "marketplaces",
  "mcp_servers",
  "monitoring",
  "oidc",
  "playbooks",
  "plugins",
  "policies",
  "profiles",
  "reports",
  "retention",
  "sandbox",
  "server",
  "skills",
  "sources",
  "tools",
  "web",
  "worker",
];

/** The one key of a fixed section that names people, and so has to change when they do. */
const LIVE_KEY = ["delivery", "notify"];

export const isLive = (path: KeyPath): boolean => !FIXED_SECTIONS.includes(String(path[0])) || isWithin(path, LIVE_KEY);
