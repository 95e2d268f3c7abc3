import { and, eq, inArray, or } from "drizzle-orm";
import { type Actor, hasRole } from "../../core/chat/roles.ts";
import type { Db } from "../../core/db/store.ts";
import { sessions } from "../../core/sessions/tables.ts";
import { matchesGlob } from "../../core/util/glob.ts";
import type { Call } from "../toolbox/call.ts";
import type { Toolbox } from "../toolbox/toolbox.ts";
import { DECISIONS, type GuardConfig, type Policy } from "./config.ts";
import { withDefaults } from "./identity.ts";
import { argumentsOf, misspeltArguments } from "./misspelt.ts";
import { changesProduction } from "./outcomes.ts";

export type Ruling = { decision: "allow" | "ask" } | { decision: "deny"; reason: string };

const isUnattended = ({ id }: Actor): boolean => /^(system|schedule):/.test(id);

/** No mode, rule or hook lets a viewer's or an unattended run change production by itself. */
export const needsPerson = ({ tool, actor }: Call): boolean =>
  changesProduction(tool) && (isUnattended(actor) || !hasRole(actor.role, "operator"));

export type RuleOn = (call: Call) => Promise<Ruling>;

export const policiesOf =
  (db: Db, config: GuardConfig, toolbox: Toolbox): RuleOn =>
  (call) =>
    ruleOn(db, config, toolbox, call);

async function ruleOn(db: Db, config: GuardConfig, toolbox: Toolbox, call: Call): Promise<Ruling> {
  if (call.tool.effect === "write" && (await isPlanOnly(db, call))) {
    return { decision: "deny", reason: "This conversation is in plan mode, which forbids writes. /plan off ends it." };
  }
  const matching = [];
  for (const [id, policy] of Object.entries(config.policies)) {
    if (!covers(policy, call)) continue;
    const misspelt = await misspeltIn(toolbox, policy, call);
    const fitsArgs = Object.entries(policy.args).every(
      ([name, globs]) => misspelt.has(name) || fits(globs, withDefaults(call)[name]),
    );
    if (fitsArgs) matching.push({ id, ...policy, reason: [...misspelt.values()].join(" ") || policy.reason });
  }
  const [rule] = matching.sort((a, b) => DECISIONS.indexOf(a.decision) - DECISIONS.indexOf(b.decision));
  const decision = rule?.decision ?? byMode(config, call);
  if (decision === "deny")
    return { decision, reason: `The policy ${rule?.id} denies this. ${rule?.reason ?? ""}`.trim() };
  return { decision: needsPerson(call) ? "ask" : decision };
}

/** A slip must never let a call through, so in a rule that tightens, such an argument fits every call. */
async function misspeltIn(toolbox: Toolbox, policy: Policy, { tool, agent }: Call): Promise<Map<string, string>> {
  const taken = argumentsOf(tool);
  const isPlain = taken.length === 0 || Object.keys(policy.args).every((name) => taken.includes(name));
  if (policy.decision === "allow" || isPlain) return new Map();
  return misspeltArguments(policy, [tool, ...(await toolbox.everyTool(agent))]);
}

function byMode({ approvals }: GuardConfig, { tool, agent }: Call): "allow" | "ask" {
  const mode = agent.settings.approval_mode ?? approvals.mode;
  return tool.effect === "read" || mode === "yolo" || (mode === "auto_safe" && tool.confined) ? "allow" : "ask";
}

const fits = (globs: string[], value: unknown): boolean =>
  value !== undefined &&
  globs.some((glob) => matchesGlob(glob, typeof value === "string" ? value : JSON.stringify(value)));

const covers = ({ tools, agents = ["*"], roles }: Policy, call: Call): boolean =>
  fits(tools, call.tool.name) &&
  (fits(agents, call.agent.name) || fits(agents, call.agent.basedOn)) &&
  (!roles || fits(roles, call.actor.role));

/** Read afresh, since `/plan` may have arrived after the run began. */
async function isPlanOnly(db: Db, { session }: Call): Promise<boolean> {
  const about = session.asideAbout;
  const family = or(
    inArray(sessions.id, [session.id, session.parentId ?? session.id]),
    about ? eq(sessions.incident, about) : undefined,
  );
  return (await db.$count(sessions, and(family, eq(sessions.planOnly, true)))) > 0;
}
