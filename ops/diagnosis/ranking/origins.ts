import { maxBy } from "../../analysis/stats.ts";
import { describeFlow, joined } from "../signals/quantity.ts";
import { creditFor } from "./blame.ts";
import { type Board, originOf, type Part } from "./board.ts";
import type { Clue } from "./clues.ts";
import { credence, HARMS, type View } from "./views.ts";
import { type Weighed, weigh } from "./weigh.ts";

/** A symptom shows where the trouble starts but not what it is, so a fault of the same strength ranks above it. */
const SYMPTOM_WEIGHT = 0.75;
/** The alerting service's own symptom only repeats the alert, unless all that it calls was seen to be well. */
const [BY_ELIMINATION, REPEATING] = [0.6, 0.25];
const FEW_REQUESTS = 0.6;
const BY_PLACE = { needed: 1, unplaced: 0.75, unrelated: 0 };

/** For each service, the harm that begins in it or on the way to it. */
export function findOrigins(board: Board): Weighed[] {
  const services = new Set(HARMS.flatMap((harm) => board.views[harm].services));
  return [...services].flatMap((service) => {
    const found = board
      .partsOf(service)
      .flatMap((part) => [inside(service, part, board), onTheWay(service, part, board)]);
    const scoring = found.flatMap((one) => (one?.score ? one : []));
    return maxBy(scoring, ({ score }) => score) ?? [];
  });
}

function inside(service: string, part: Part, board: Board): Weighed | undefined {
  const clue = part.view?.certainty ? clueFor(service, part, part.view, board) : undefined;
  const weight = service === board.service ? (isCleared(service, part, board) ? BY_ELIMINATION : REPEATING) : 1;
  return clue && scored(clue, weight * creditFor(part.reach) * originOf(part), part, part.view, board);
}

function onTheWay(service: string, part: Part, board: Board): Weighed | undefined {
  const { lostOn, harm } = part;
  const seen = lostOn?.flow && clueFor(lostOn.flow.service, part, lostOn, board);
  if (!seen || !lostOn.flow) return undefined;
  const { service: callee } = lostOn.flow;
  const note =
    callee === service
      ? { en: "while it answers as well as ever", zh: "而其自身响应如常" }
      : { en: `to ${callee}, which answers as well as ever`, zh: `而被调方 ${callee} 自身响应如常` };
  // Calls that fail and are never counted may as well have met a dead service.
  const isOfNetwork = harm === "latency" || callee !== service;
  const clue: Clue = isOfNetwork
    ? { ...seen, service, kind: "network", says: joined([describeFlow(lostOn.flow), note]) }
    : seen;
  return scored(clue, creditFor(part.lost) * (service === board.service ? BY_ELIMINATION : 1), part, lostOn, board);
}

function scored(clue: Clue, share: number, { relevance }: Part, view: View | undefined, board: Board): Weighed {
  const weighed = weigh({ ...clue, strength: clue.over ? 0.6 : 1 }, board);
  const certainty = credence(view) * (0.6 + 0.4 * (view?.certainty ?? 0)) * (view?.thin ? FEW_REQUESTS : 1);
  const score = weighed.score * SYMPTOM_WEIGHT * share * certainty * relevance * BY_PLACE[weighed.place];
  return { ...weighed, strength: clue.strength, score };
}

/** The sign that a tool made of it, with its chart, or else one from the bare figures. */
function clueFor(service: string, { harm }: Part, { flow, strength }: View, { clues }: Board): Clue | undefined {
  const own = clues.filter((clue) => clue.service === service && clue.explains === undefined);
  const sign = own.find(({ kind }) => kind === harm) ?? (flow ? undefined : own.find(({ kind }) => kind === "logs"));
  if (sign || !flow) return sign;
  return { kind: harm, service, strength, since: flow.since, says: describeFlow(flow), evidence: flow.evidence };
}

function isCleared(service: string, { harm }: Part, { graph, views }: Board): boolean {
  const callees = graph.calleesOf(service);
  const isWell = (view: View | undefined) => view !== undefined && !view.thin;
  return callees.some((callee) => isWell(views[harm].link(service, callee) ?? views[harm].of(callee)));
}
