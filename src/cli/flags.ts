/** Every flag of every command: what it takes, if anything, and its line in the help. */
export const FLAGS = {
  config: ["<FILE>", "Read this config file, and search for no other"],
  role: ["<ROLE>", "all, gateway or worker. The last two need cluster mode"],
  session: ["<NAME>", "A conversation's name, or for a replay a session's id"],
  incident: ["<N>", "Speak in this incident's session, which its chats see"],
  agent: ["<NAME>", "Who answers"],
  case: ["<CASE.json>", "What is known of the incident, with its time"],
  at: ["<TIME>", "When the incident began"],
  limit: ["<N>", "The level that must not be reached, such as 100, 90% or 500GiB"],
  lines: ["", "Also give each line's pattern"],
  force: ["", "Replace the file if it exists"],
  lostKey: ["", "Go on without the key that signed the audit log"],
  stored: ["", "Leave out the entries that are from files"],
  json: ["", "Print JSON"],
} as const;

export type Flags = { [Name in keyof typeof FLAGS]?: (typeof FLAGS)[Name][0] extends "" ? boolean : string };
