/** Every flag of every command: what it takes, if anything, and its line in the help. */
export const FLAGS = {
  config: ["<FILE>", "Read this config file, and search for no other"],
  role: ["<ROLE>", "all, gateway or worker. The last two need cluster mode"],
  session: ["<NAME>", "A conversation's name, or for a replay a session's id"],
  incident: ["<N>", "Speak in this incident's session, which its chats see"],
  agent: ["<NAME>", "Who answers"],
  case: ["<CASE.json>", "What is known of the incident, with its time"],
  at: ["<TIME>", "The time: when the incident began, or when the alert would fire"],
  limit: ["<N>", "The level that must not be reached, such as 100, 90% or 500GiB"],
  lines: ["", "Also give each line's pattern"],
  force: ["", "Replace the file if it exists"],
  lostKey: ["", "Go on without the key that signed the audit log"],
  stored: ["", "Leave out the entries that are from files"],
  source: ["<NAME>", "The alert source"],
  live: ["", "Ask the server, which also knows stored entries, overrides and who is away"],
  receiver: ["<NAME=TARGET>", "Send this receiver's alerts to one of our targets. It may be repeated"],
  json: ["", "Print JSON"],
} as const;

/** A flag that takes this is gathered into a list. */
export const PAIR = "<NAME=TARGET>";

type ValueOf<Taken> = Taken extends "" ? boolean : Taken extends typeof PAIR ? string[] : string;

export type Flags = { [Name in keyof typeof FLAGS]?: ValueOf<(typeof FLAGS)[Name][0]> };
