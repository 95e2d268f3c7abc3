import type { Checked } from "../../../core/checks/batches.ts";
import { nearest } from "../../../core/config/suggest.ts";
import { isOfKind, type Phrase, type SignKind } from "../../../core/tools/signs.ts";
import { type Catalogue, declaredIn } from "../../services/catalogue.ts";
import type { KnownCause } from "../playbooks/known-causes.ts";
import type { Plan, Subject } from "../playbooks/plan.ts";
import { type Clue, isHarm, merge } from "../ranking/clues.ts";
import { type Ranking, rankOffThread } from "../ranking/rank.ts";
import { type Numbered, sceneOf } from "../ranking/scene.ts";
import { CallGraph } from "../topology/graph.ts";
import { recognise } from "./known-causes.ts";

export interface Findings extends Ranking {
  service?: string;
  /** The checks saw other services and not this one, as when its name is misspelt. */
  unseen?: { meant?: string };
  playbooks: string[];
  checks: Checked[];
  changes: Clue[];
  /** Looked for in the alerting service or in what it needs, and not found. */
  healthy: SignKind[];
  /** Known causes whose checks look healthy. */
  absent: { known: KnownCause; evidence: number[] }[];
  advice?: Phrase;
  remedy?: Clue["remedy"];
}

export const readingsOf = (checks: Checked[]): Numbered[] =>
  checks.flatMap(({ outcome, number }) =>
    outcome.status === "ok" && outcome.evidence.reading && number ? { ...outcome.evidence.reading, number } : [],
  );

export async function findingsOf(
  alert: Pick<Subject, "service" | "since" | "bounds">,
  plan: Omit<Plan, "checks">,
  made: Checked[],
  catalogue: Catalogue,
): Promise<Findings> {
  const tested = (plan.known ?? []).map((known) => recognise(known, made, alert.service));
  const recognised = tested.flatMap(({ clues }) => merge(clues, (clue) => [clue.service]));
  const scene = sceneOf({ ...alert, about: plan.about }, [declaredIn(catalogue), ...readingsOf(made)], recognised);
  const ranking = await rankOffThread(scene);
  const { service, clues, examined } = scene;
  const graph = new CallGraph(scene.calls);

  const seen = [...examined.flatMap(({ services }) => services), ...clues.map((clue) => clue.service)];
  const isUnseen = service !== undefined && !ranking.mapped && seen.length > 0 && !seen.includes(service);
  const matters = (name: string) => (ranking.mapped ? graph.needs(service ?? "", name) : !isUnseen);
  const lookedFor = new Set(examined.flatMap(({ kinds, services }) => (services.some(matters) ? kinds : [])));
  const amiss = [...ranking.causes, ...[...clues, ...scene.seasonal].filter((clue) => matters(clue.service))];
  const { verdict } = ranking;
  const advice =
    plan.advice.find(({ kinds }) => verdict && kinds?.includes(verdict.kind)) ??
    plan.advice.find(({ kinds }) => verdict && kinds?.some((kind) => isOfKind(verdict.kind, kind))) ??
    plan.advice.find(({ kinds }) => !kinds);
  return {
    ...ranking,
    service,
    unseen: isUnseen ? { meant: nearest(service, seen) } : undefined,
    playbooks: plan.playbooks,
    checks: [...made, ...plan.withheld, ...missing(plan.expected, made)],
    changes: clues.filter(({ kind }) => kind === "deploy"),
    healthy: [...lookedFor].filter((kind) => !amiss.some((clue) => isOfKind(clue.kind, kind))),
    absent: tested.flatMap(({ absent }) => absent),
    advice: verdict?.known ? adviceOn(verdict.known) : advice && { en: advice.en, zh: advice.zh ?? advice.en },
    remedy: ranking.confidence === "high" ? verdict?.remedy : undefined,
  };
}

/** With no alert to explain: the likeliest cause, where it lies behind the trouble of other services. */
export async function commonCause(readings: Numbered[], catalogue: Catalogue = {}): Promise<Clue | undefined> {
  const scene = sceneOf({}, [declaredIn(catalogue), ...readings]);
  if (new Set(scene.clues.map(({ service }) => service)).size < 2) return undefined;
  const { verdict, confidence, causes } = await rankOffThread(scene);
  // With no alert to place them, errors and slowness never score above low, so there it takes having no rival.
  const isSoleHarm = causes.length === 1 && causes.every(isHarm);
  if (!verdict || (confidence === "low" && !isSoleHarm)) return undefined;
  const graph = new CallGraph(scene.calls);
  const hasVictims = scene.clues.some(({ service }) => graph.isDeeper(verdict.service, service));
  return hasVictims || verdict.accountsFor ? verdict : undefined;
}

function adviceOn({ fix, incident }: KnownCause): Phrase | undefined {
  if (!incident) return fix === undefined ? undefined : { en: fix, zh: fix };
  return fix
    ? { en: `What fixed #${incident}: ${fix}`, zh: `#${incident} 的修复办法：${fix}` }
    : {
        en: `No fix was recorded. Send /incident ${incident} to see what was done.`,
        zh: `未记录修复办法，发送 /incident ${incident} 查看当时的处理。`,
      };
}

/** A tool that runs on labelled workers has the label after its name. */
function missing(expected: string[], made: Checked[]): Checked[] {
  const reason = "The agent has no such tool. Check the playbook's spelling, and that the tool's source is configured.";
  return expected
    .filter((name) => !made.some(({ tool }) => tool === name || tool.startsWith(`${name}_`)))
    .map((tool) => ({ tool, args: {}, outcome: { status: "failed", reason } }));
}
