import type { SignKind } from "../../../../../core/tools/signs.ts";
import { distinctBy, grouped } from "../../../../../core/util/collections.ts";
import { pointsOf } from "../../../../analysis/series.ts";
import { joined } from "../../../../diagnosis/signals/quantity.ts";
import { UNUSUAL } from "../../../../diagnosis/signals/strength.ts";
import type { Recognised } from "../../../../diagnosis/topology/family.ts";
import { groupingFor, type Part, partsIn } from "../survey/family-levels.ts";
import { confinedPlaces, describeSome, nameSome } from "../survey/outage.ts";
import { type Present, seriesKey } from "../survey/present.ts";
import { diagnosticTool, nothingFound, type Scope } from "../survey/scope.ts";
import { fill, select } from "../toolkit/labels.ts";
import { type Range, timeOf } from "../toolkit/reader.ts";
import { type Finding, report } from "./findings.ts";

type Health = Recognised<"health">;

/** These also follow from trouble elsewhere, or may be meant. */
const STRENGTH: Partial<Record<SignKind, number>> = { down: 0.85, probe: 0.85, autoscaler: 0.7, errors: 0.5 };
/** For a state that is older than the window. */
const OF_OLD = 0.55;
/** A pod that is starting passes through several bad states. */
const LEAST_POINTS = 3;

export const checkHealth = diagnosticTool(
  "check_health",
  "Find health gauges that have turned bad, and pods, nodes, Services and autoscalers in a bad state by their metrics.",
  async (scope) => {
    const families = scope.topology.families.filter((family) => family.shape === "health");
    const checked = await Promise.all(
      families.map(async (family) => ({ by: family.by, ...(await check(scope, family)) })),
    );
    const examined = checked.flatMap(({ all }) => all);
    const findings = checked.flatMap(({ findings }) => findings);
    if (examined.length + findings.length === 0) return nothingFound(scope, "health metrics");
    const kinds = checked.flatMap(({ kind, all }) => (all.length > 0 && kind !== "errors" ? kind : []));
    // A service that watches the health of something needs it. A broker or a cluster only lists what it holds.
    const watched = checked.flatMap(({ by, all }) => (by === "name" ? [] : all));
    const pairs = watched.flatMap(({ seenBy, service }): [string, string][] => (seenBy ? [[seenBy, service]] : []));
    const calls = distinctBy(pairs, String);
    return report(scope, {
      trouble: "a bad state",
      kinds: [...new Set(kinds)],
      examined,
      findings,
      present: () => checked.flatMap(({ present }) => present),
      reading: { calls },
    });
  },
);

const keyOf = ({ metrics }: Health, one: Part) => seriesKey(`${metrics[0]} ${one.part ?? ""}`.trim(), one);

async function check(scope: Scope, family: Health) {
  const { reader, window } = scope;
  const { metric, when = `${select(metric)} == 0`, kind = "down" } = family;
  const by = groupingFor(scope, family);
  const ask = async (query: string, range: Range, who = reader.aside()) =>
    partsIn(scope, family, [await who.range(fill(`group(${query}) $by`, { by }), range)]);
  // With a step of under a minute, VictoriaMetrics withholds the points of the last 30 seconds.
  const now = { from: window.to, to: window.to, step: 300 };
  const [all, broken] = await Promise.all([ask(select(metric), now), ask(when, now)]);
  const brokenOf = grouped(broken, ({ service }) => service);
  const present = all.map((one): Present => [keyOf(family, one), brokenOf.get(one.service)?.length ?? 0]);
  if (broken.length === 0) return { kind, all, present, findings: [] };

  const keys = new Set(broken.map(({ key }) => key));
  const courses = (await ask(when, window, reader)).filter(({ key }) => keys.has(key));
  const allOf = grouped(all, ({ service }) => service);
  const findings = [...grouped(courses, ({ service }) => service)].flatMap(([service, failing]) =>
    findingFor(scope, family, failing, allOf.get(service) ?? []),
  );
  return { kind, all, present, findings };
}

function findingFor({ window }: Scope, family: Health, failing: Part[], all: Part[]): Finding[] {
  const { kind = "down", when, metrics, by } = family;
  const [first] = failing;
  const beginnings = failing.map((one) => pointsOf(one)[0]?.time ?? window.to);
  const fresh = beginnings.filter((time) => time > window.from + window.rateSeconds);
  // Some gauges are 0 by design, as on a standby, or for a backend that nobody uses.
  const mayBeMeant = !when || by === "shape";
  if (!first || (fresh.length === 0 && mayBeMeant)) return [];
  const title = { en: `Series of ${metrics[0]} in a bad state`, zh: `${metrics[0]} 异常的序列数` };
  const normal = { level: failing.length - fresh.length, title, unit: "number" } as const;
  const series = [...new Set(failing.map((one) => keyOf(family, one)))];

  // A state's own series are there only while it lasts, so they do not tell how many copies are well.
  const share = when ? 1 : failing.length / Math.max(all.length, failing.length);
  const isBrief = failing.every((one) => pointsOf(one).length < LEAST_POINTS);
  const strength = fresh.length > 0 ? (STRENGTH[kind] ?? 1) * (0.7 + 0.3 * share) : OF_OLD;
  const parts = nameSome(failing.flatMap(({ part }) => part ?? []));
  const where = [failing.some(({ instance }) => instance) && describeSome(failing), parts].filter(Boolean).join(": ");
  const what = family.says ?? {
    en: `${metrics[0]} is ${when ? "bad" : "0"}`,
    zh: `${metrics[0]} ${when ? "异常" : "为 0"}`,
  };
  return [
    {
      ...{ kind, service: first.service, namespace: first.namespace, shared: first.shared },
      instance: failing.length === 1 ? first.instance : undefined,
      confinedTo: confinedPlaces(failing, all),
      strength: Number((isBrief ? Math.max(UNUSUAL, strength / 2) : strength).toFixed(2)),
      measured: mayBeMeant ? { series, level: failing.length, normal } : undefined,
      since: fresh.length > 0 ? timeOf(Math.min(...fresh)) : undefined,
      says: joined([
        where ? { en: `${what.en} (${where})`, zh: `${what.zh}（${where}）` } : what,
        fresh.length === 0 && { en: "as at every time looked at", zh: "所查时段内一直如此" },
      ]),
    },
  ];
}
