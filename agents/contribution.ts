import type { Command } from "../core/commands/command.ts";
import type { Tool } from "../core/tools/tool.ts";
import type { Caller, ToolSource } from "./toolbox/call.ts";

/** Something that agents can do beyond calling a model, such as recalling or delegating. */
export interface Ability {
  tools?: Tool[];
  /** Those that only some agents are offered. */
  toolsFor?: ToolSource;
  commands?: Command[];
  /** Joins the system prompt, once for each run. It should seldom change, so that vendors' prompt caches hit. */
  briefing?(caller: Caller, offered: Tool[]): Promise<string | undefined>;
  startGatewayJobs?(): void;
}
