import { and, eq } from "drizzle-orm";
import { type Address, API_CHANNEL, formatAddress } from "../../core/chat/address.ts";
import type { Actor } from "../../core/chat/roles.ts";
import { parseTarget } from "../../core/chat/targets.ts";
import { didYouMean } from "../../core/config/suggest.ts";
import type { Tx } from "../../core/runtime/runtime.ts";
import type { PlaybooksConfig } from "../diagnosis/config.ts";
import { loadPlaybooks } from "../diagnosis/playbooks/load.ts";
import type { IncidentSettings } from "../incidents/config.ts";
import { BUILT_IN_REPORTS } from "../reports/kinds/built-in.ts";
import { type Definition, definitionSchema, PREVIOUS } from "./definition.ts";
import type { Sight } from "./privacy.ts";
import { invalid, parsed, refusedFor } from "./refusal.ts";
import { problemWithReportTeam } from "./report-scope.ts";
import { completed } from "./store.ts";
import { schedules } from "./tables.ts";

/** What a schedule is checked against. */
export interface Choices {
  config: IncidentSettings;
  playbooks: string[];
}

export const playbooksOf = ({ playbooks }: PlaybooksConfig): string[] => [
  ...new Set([...BUILT_IN_REPORTS.keys(), ...loadPlaybooks(playbooks.folders).map(({ name }) => name)]),
];

export const problemWithPlaybook = (name: string, known: string[]): string | undefined =>
  known.includes(name)
    ? undefined
    : `there is no playbook "${name}".${didYouMean(name, known) || ` Choose from ${known.join(", ")}.`}`;

/** Turns what somebody asked for into a definition in which every name means something, and `origin` is one chat. */
export async function vet(
  tx: Tx,
  { config, playbooks }: Choices,
  sight: Sight,
  asked: unknown,
  origin?: Address,
): Promise<Definition> {
  const definition = completed(tx, config, parsed(definitionSchema, asked));
  const { playbook, sees, deliverTo, owner, team } = definition;
  const problem =
    (playbook && problemWithPlaybook(playbook, playbooks)) || (team && problemWithReportTeam(tx.directory, team));
  if (problem) throw refusedFor(problem);
  for (const name of sees) {
    if (name !== PREVIOUS && (await tx.$count(schedules, and(sight, eq(schedules.name, name)))) === 0)
      throw refusedFor(`there is no schedule "${name}" for it to see. Name another, or "${PREVIOUS}".`);
  }
  const fixed = (target: string) => fixTarget(tx, target, origin);
  return { ...definition, deliverTo: deliverTo.map(fixed), ...(owner && { owner: fixed(owner) }) };
}

function fixTarget({ directory }: Tx, text: string, origin?: Address): string {
  if (text !== "origin") {
    const problem = directory.problemWithTarget(text);
    if (problem) throw refusedFor(problem);
    return text;
  }
  const here = origin && origin.channel !== API_CHANNEL ? formatAddress(origin) : "";
  const target = parseTarget(here);
  // A chat with # in its id would be read back as a thread of another chat.
  if (target?.kind === "chat" && target.address.chat === origin?.chat) return here;
  throw invalid((t) =>
    t(
      "A report cannot be sent to where this request came from. Ask in a chat, or name a target such as room:NAME.",
      "报告无法发送到这个请求的来源。请在聊天中创建，或指定 room:名称 这样的目标。",
    ),
  );
}

/** The creator's direct chat where the config knows it, else the chat in which they asked. */
export function ownerFor({ directory }: Tx, actor: Actor, origin?: Address): string | undefined {
  if (directory.personActingAs(actor.id)?.accounts.length) return actor.id;
  return origin && origin.channel !== API_CHANNEL ? "origin" : undefined;
}

/** Null clears a field. A new kind of time replaces the old. */
export function withChanges(old: Partial<Definition>, changes: Record<string, unknown>): Record<string, unknown> {
  const isRetimed = changes.cron || changes.every || changes.at;
  const merged = { ...old, ...(isRetimed ? { cron: null, every: null, at: null } : {}), ...changes };
  return Object.fromEntries(Object.entries(merged).filter(([, value]) => value !== null));
}
