import { and, eq, inArray, or } from "drizzle-orm";
import { matchesGlob } from "../../core/glob.ts";
import { type Actor, hasRole } from "../../core/roles.ts";
import { asideAbout } from "../../core/sessions/aside.ts";
import { sessions } from "../../core/sessions/tables.ts";
import type { AgentsConfig } from "../config.ts";
import type { Parts } from "../crew.ts";
import type { Call } from "../tools/call.ts";
import { DECISIONS } from "./config.ts";
import { withDefaults } from "./identity.ts";
import { changesProduction } from "./outcomes.ts";

type Policy = AgentsConfig["policies"][string];

export type Ruling = { decision: "allow" | "ask" } | { decision: "deny"; reason: string };

const isUnattended = ({ id }: Actor): boolean => /^(system|schedule):/.test(id);

/** No mode, rule or hook lets a viewer's or an unattended run change production by itself. */
export const needsPerson = ({ tool, actor }: Call): boolean =>
  changesProduction(tool) && (isUnattended(actor) || !hasRole(actor.role, "operator"));

export async function ruleOn(parts: Parts, call: Call): Promise<Ruling> {
  if (call.tool.effect === "write" && (await isPlanOnly(parts, call))) {
    return { decision: "deny", reason: "This conversation is in plan mode, which forbids writes. /plan off ends it." };
  }
  const matching = Object.entries(parts.config.policies).filter(([, policy]) => matches(policy, call));
  const [id, policy] =
    DECISIONS.flatMap((tightest) => matching.filter(([, { decision }]) => decision === tightest))[0] ?? [];
  const decision = policy?.decision ?? byMode(parts.config, call);
  if (decision === "deny") return { decision, reason: `The policy ${id} denies this. ${policy?.reason ?? ""}`.trim() };
  return { decision: needsPerson(call) ? "ask" : decision };
}

function byMode({ approvals }: AgentsConfig, { tool, agent }: Call): "allow" | "ask" {
  const mode = agent.settings.approval_mode ?? approvals.mode;
  return tool.effect === "read" || mode === "yolo" || (mode === "auto_safe" && tool.confined) ? "allow" : "ask";
}

function matches({ tools, agents = ["*"], roles, args }: Policy, call: Call): boolean {
  const fits = (globs: string[], value: unknown) =>
    value !== undefined &&
    globs.some((glob) => matchesGlob(glob, typeof value === "string" ? value : JSON.stringify(value)));
  return (
    fits(tools, call.tool.name) &&
    (fits(agents, call.agent.name) || fits(agents, call.agent.basedOn)) &&
    (!roles || fits(roles, call.actor.role)) &&
    Object.entries(args).every(([name, globs]) => fits(globs, withDefaults(call)[name]))
  );
}

/** Read afresh, since `/plan` may have arrived after the run began. */
async function isPlanOnly({ runtime }: Parts, { session }: Call): Promise<boolean> {
  const about = asideAbout(session);
  const family = or(
    inArray(sessions.id, [session.id, session.parentId ?? session.id]),
    about ? eq(sessions.incident, about) : undefined,
  );
  return (await runtime.db.$count(sessions, and(family, eq(sessions.planOnly, true)))) > 0;
}
