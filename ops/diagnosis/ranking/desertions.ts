import { grouped } from "../../../core/util/collections.ts";
import { maxBy, sum } from "../../analysis/stats.ts";
import { describeFlow } from "../signals/quantity.ts";
import { CONVINCING } from "../signals/shift.ts";
import type { Board } from "./board.ts";
import { extraOf, growthOf } from "./load.ts";
import { credence } from "./views.ts";
import { type Weighed, weigh } from "./weigh.ts";

const LEAST_FALL = 0.3;
/** Giving up one callee is as often meant. Giving up half of all its calls is a request that ends early. */
const [ONE_CALLEE, HALF_ITS_CALLS] = [0.24, 0.45];
/** Near enough to its caller's score that neither is sure. */
const UNREACHED = 0.8;

const fallsIn = ({ flows }: Board) =>
  flows.filter((flow) => flow.measure === "traffic" && flow.certainty >= CONVINCING && growthOf(flow) < -LEAST_FALL);

/** Services that make fewer calls, though they get as many requests as ever. */
export function findDesertions(board: Board): Weighed[] {
  const { graph, views } = board;
  const falls = fallsIn(board);
  const lost = falls.flatMap((flow) => {
    const isToldByCaller = !flow.caller && falls.some(({ service, caller }) => caller && service === flow.service);
    const callers = flow.caller ? [flow.caller] : isToldByCaller ? [] : graph.callersOf(flow.service);
    return callers.map((caller) => ({
      caller,
      flow,
      perSecond: -extraOf(flow) / callers.length,
      share: 1 / callers.length,
    }));
  });
  return [...grouped(lost, ({ caller }) => caller)].flatMap(([service, own]) => {
    const worst = maxBy(own, ({ flow, share }) => -growthOf(flow) * flow.certainty * share);
    // Requests that fail make no further calls, and their failing is the better lead.
    if (!worst || credence(views.errors.own(service)) === 1) return [];
    const { flow, share } = worst;
    const ownFall = growthOf(falls.find((one) => one.service === service && !one.caller));
    const strength = flow.certainty * share * Math.max(0, ownFall - growthOf(flow));
    const kept = sum(
      graph.calleesOf(service).map((callee) => views.errors.link(service, callee)?.perSecond ?? Number.NaN),
    );
    const dropped = sum(own.map(({ perSecond }) => perSecond));
    const ofAll = Math.max(0, dropped / (dropped + kept) + ownFall) || 0;

    const { en, zh } = describeFlow({ ...flow, caller: undefined });
    const says = { en: `At ${flow.service}, which it calls: ${en}`, zh: `其下游 ${flow.service}：${zh}` };
    const clue = weigh(
      { kind: "traffic", service, strength: 1, since: flow.since, says, evidence: flow.evidence },
      board,
    );
    const score =
      clue.score * Math.max(ONE_CALLEE * strength, own.length > 1 ? HALF_ITS_CALLS * Math.min(1, 2 * ofAll) : 0);
    return clue.place === "unrelated" ? [] : { ...clue, strength, score };
  });
}

/**
 * Callees that went quiet when their caller began to fail. Where nobody counts the calls between them, a caller that
 * fails before it calls looks the same as a callee that cannot be reached.
 */
export function findUnreached(board: Board, origins: Weighed[]): Weighed[] {
  const { graph, views } = board;
  const falls = fallsIn(board).filter(({ caller }) => !caller);
  return origins.flatMap(({ kind, service: caller, score, place }) => {
    const callees = kind === "errors" ? graph.calleesOf(caller) : [];
    const quiet = falls.filter(({ service }) => callees.includes(service) && !views.errors.link(caller, service));
    return quiet.map((flow): Weighed => {
      const { en, zh } = describeFlow(flow);
      const says = {
        en: `${en}, while ${caller} fails, whose calls may not reach it`,
        zh: `${zh}，同时 ${caller} 出错，其调用可能未能到达`,
      };
      const { service, since, evidence } = flow;
      const clue = weigh({ kind: "down", service, strength: 1, since, says, evidence }, board);
      return { ...clue, place, score: (clue.score * score * UNREACHED) / quiet.length };
    });
  });
}
