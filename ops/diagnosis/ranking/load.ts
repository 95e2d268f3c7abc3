import type { Flow, SignKind } from "../../../core/tools/signs.ts";
import { MINUTE_MS } from "../../../core/util/clock.ts";
import { maxBy, sum } from "../../analysis/stats.ts";
import { describeChange, joined, LEAST_FACTOR, MEASURES } from "../signals/quantity.ts";
import { CONVINCING } from "../signals/shift.ts";
import type { Board } from "./board.ts";
import { type Clue, isHarm } from "./clues.ts";
import { partIn } from "./parts.ts";
import type { Scene } from "./scene.ts";
import { credence } from "./views.ts";
import { LIKELY, type Weighed } from "./weigh.ts";

type Surge = Scene["flows"][number];

/** What too many requests do to a service. */
const OF_LOAD: SignKind[] = [
  ...(["errors", "latency", "cpu", "gc", "memory", "autoscaler", "backlog", "saturation"] as const),
  ...(["pool", "threads", "connections", "file_descriptors", "db_connections"] as const),
];
/** Callers seldom try more often than this. */
const MOST_TRIES = 3;
const SAME_MOMENT_MS = MINUTE_MS;
const SURGE_SCORE = 0.85;

export const extraOf = ({ now, before = 0 }: Flow) => now - before;
export const growthOf = (flow: Flow | undefined) =>
  flow ? extraOf(flow) / Math.max(flow.before ?? 0, flow.now / 100) : 0;

/** The caller, or the tenant, whose extra requests overload a suspect. */
export function findSurges(board: Board, suspects: Weighed[]): Weighed[] {
  const surges = board.flows.filter(
    (flow) => flow.measure === "traffic" && flow.certainty >= CONVINCING && extraOf(flow) > 0,
  );
  const isStrained = (service: string) => {
    const own = suspects.filter((one) => one.service === service);
    const isOwnDoing = own.some(({ kind, score }) => score >= LIKELY && !OF_LOAD.includes(kind));
    return !isOwnDoing && own.some(({ score }) => score >= (service === board.service ? 0.1 : LIKELY));
  };
  return [...new Set(suspects.map(({ service }) => service))].filter(isStrained).flatMap((service) => {
    const effect = suspects.find((one) => one.service === service);
    return (effect && sourceOf(effect, surges, board)) ?? [];
  });
}

function sourceOf(effect: Weighed, surges: Surge[], board: Board): Weighed | undefined {
  const into = (service: string) => surges.filter((flow) => flow.service === service);
  const wholeOf = (service: string) => {
    const [own, parts] = [into(service).find(({ caller }) => !caller), into(service).filter(({ caller }) => caller)];
    const served = board.views.latency.of(service) ?? board.views.errors.of(service);
    const [extra, now] = [sum(parts.map(extraOf)), served?.perSecond ?? sum(parts.map(({ now }) => now))];
    const isCounted = board.views.latency.own(service) ?? board.views.errors.own(service);
    return own ?? (parts[0] && !isCounted ? { ...parts[0], now, before: Math.max(0, now - extra) } : undefined);
  };
  const load = wholeOf(effect.service);
  if (!load || 1 + growthOf(load) < LEAST_FACTOR.traffic || isAnswerToFailure(load, effect, board)) return undefined;

  // A caller whose own requests grew alike only passes the surge on.
  const path = [effect.service];
  for (let whole: Surge | undefined = load; whole; whole = wholeOf(path.at(-1) ?? "")) {
    const link = maxBy(
      into(whole.service).filter(({ caller }) => caller && !path.includes(caller)),
      extraOf,
    );
    const caller = link && extraOf(link) >= extraOf(whole) / 2 ? link.caller : undefined;
    if (!link || !caller) break;
    const isPassedOn = growthOf(wholeOf(caller)) >= Math.min(growthOf(link), 20) / 2;
    // One whose own requests nobody counts may be only a proxy.
    const isCounted = board.views.latency.of(caller) ?? board.views.errors.of(caller);
    if (!isCounted && (caller === board.service || tenantIn(path, board, false))) break;
    if (!isPassedOn) return callerAt(link, caller, effect, path, board);
    path.push(caller);
  }
  const tenant = tenantIn(path, board, true);
  return tenant && behind(tenant, effect, path);
}

/** The value of a label that has all the extra requests of one of these services. */
function tenantIn(services: string[], { clues }: Board, mayBeRoute: boolean): Clue | undefined {
  return services.flatMap((service) => {
    const sign = clues.find((clue) => clue.kind === "traffic" && clue.service === service);
    const part = sign && partIn(sign, mayBeRoute);
    return part ? [{ ...sign, service: part }] : [];
  })[0];
}

/** Callers repeat what fails. That is no cause while the failures came first, or account for all the repeats. */
function isAnswerToFailure(load: Flow, { service, since }: Weighed, board: Board): boolean {
  const began = board.clues.find((clue) => clue.service === service && isHarm(clue))?.since ?? since;
  const leadMs = Date.parse(began ?? "") - Date.parse(load.since ?? "");
  if (Math.abs(leadMs) > SAME_MOMENT_MS) return leadMs < 0;
  const failing = board.views.errors.of(service);
  const tries = Math.min(MOST_TRIES, 1 / (1 - credence(failing) * (failing?.gain ?? 0)));
  return 1 + growthOf(load) < 1.3 * tries;
}

function callerAt(link: Surge, caller: string, effect: Weighed, path: string[], board: Board): Weighed {
  const [failing, served] = [
    board.views.errors.link(caller, link.service),
    board.views.latency.own(caller) ?? board.views.errors.own(caller),
  ];
  const title = { en: `Its calls to ${link.service}`, zh: `对 ${link.service} 的调用` };
  const says = joined([
    describeChange({ ...MEASURES.traffic, title }, link.now, link.before ?? 0),
    served && { en: "while its own requests did not grow so", zh: "而其自身请求量并未同步增长" },
  ]);
  const kind = served && credence(failing) === 1 ? "retries" : "traffic";
  const chart = board.clues.find((clue) => clue.kind === "traffic" && clue.service === link.service)?.chart;
  return behind(
    { kind, service: caller, strength: link.certainty, since: link.since, says, chart, evidence: link.evidence },
    effect,
    path,
  );
}

const behind = (surge: Clue, effect: Weighed, path: string[]): Weighed => ({
  ...surge,
  ...{ place: effect.place, timing: effect.timing, accountsFor: path },
  score: Math.max(effect.score, SURGE_SCORE * (effect.place === "needed" ? 1 : 0.75)),
  evidence: [...new Set([...surge.evidence, ...effect.evidence])],
  says: {
    en: `${surge.says.en}. Then ${effect.service}: ${effect.says.en}`,
    zh: `${surge.says.zh}；随后 ${effect.service} ${effect.says.zh}`,
  },
});
