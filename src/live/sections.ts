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
  "heartbeat",
  "hooks",
  "knowledge_bases",
  "learning",
  "limits",
  "marketplaces",
  "mcp_servers",
  "monitoring",
  "oidc",
  "playbooks",
  "plugins",
  "policies",
  "probes",
  "profiles",
  "reports",
  "retention",
  "routes",
  "sandbox",
  "server",
  "skills",
  "slos",
  "sources",
  "tools",
  "web",
  "worker",
];

export const isLive = (section: string): boolean => !FIXED_SECTIONS.includes(section);
