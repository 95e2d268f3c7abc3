import type { Origin } from "../../core/chat/address.ts";
import type { Actor } from "../../core/chat/roles.ts";
import type { Session } from "../../core/sessions/sessions.ts";
import type { Tool, ToolArgs, ToolOutcome } from "../../core/tools/tool.ts";
import { matchesGlob } from "../../core/util/glob.ts";
import type { Agent } from "../roster/roster.ts";

/** On whose behalf a tool or a model is called. */
export interface Caller {
  agent: Agent;
  actor: Actor;
  session: Session;
  /** Absent when nobody asked in a chat, as in an alert's investigation. */
  origin?: Origin;
  runId: string;
  signal: AbortSignal;
}

export interface Call extends Caller {
  tool: Tool;
  /** As they were given. They have passed `tool.parameters`. */
  args: ToolArgs;
  /** Set when people have approved exactly these arguments, which nothing may then change. */
  approvalId?: string;
  /** Who did, once their approval has been checked again. */
  approvers?: Actor[];
  /** Why people must decide, even if the policy allows the call. */
  concern?: string;
  /** For a read that starts while the model is still writing: whether the finished reply still makes it. */
  stands?: Promise<boolean>;
}

/** One step on the way to a tool. It may answer by itself, change the call, or change the outcome. */
export type ToolStage = (call: Call, next: (call: Call) => Promise<ToolOutcome>) => Promise<ToolOutcome>;

/** Why a call may not run unasked. Undefined if it may. */
export type Objection = (call: Call) => Promise<string | undefined>;

/** A second opinion on a call. Undefined leaves the decision to others. */
export type Reviewer = (call: Call) => Promise<{ verdict: "allow" | "ask" | "deny"; reason: string } | undefined>;

/** Tools that may have to be discovered, or that differ between agents. It never throws: a dead source offers none. */
export type ToolSource = (agent: Agent) => Tool[] | Promise<Tool[]>;

/** `timeouts` are in ms, by tool name or glob. The first match counts. */
export function timed(timeouts: Record<string, number>, call: Call): Call {
  const [, timeoutMs] = Object.entries(timeouts).find(([glob]) => matchesGlob(glob, call.tool.name)) ?? [];
  return timeoutMs ? { ...call, tool: { ...call.tool, timeoutMs } } : call;
}
