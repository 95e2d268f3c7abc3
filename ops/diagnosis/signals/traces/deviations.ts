import { groupBy, grouped } from "../../../../core/util/collections.ts";
import { maxBy } from "../../../analysis/stats.ts";
import { UNUSUAL } from "../strength.ts";
import { DOUBTFUL, type Finding } from "./rise.ts";
import { hasBegun, newTurns, type Passage, type Path, type Turn } from "./turns.ts";

interface Deviation extends Turn {
  service: string;
  /** Whose answer the service had just been given. */
  answered?: string;
}

/** A second witness is looked for in one place only, so one chance in a hundred is enough. */
const WITNESS = 2;
/** How the blame is shared when all that is known is that a caller changes course after an answer. */
const CALLERS_SHARE = 2 / 3;

/** Finds the services in which requests begin to take other steps than they did. `paths` has the oldest first. */
export function deviations(paths: Path[]): Finding[] {
  const all = newTurns(paths).map(deviationOf);
  const found = all.filter(({ strength }) => strength >= UNUSUAL);
  const hits = found.flatMap(({ rise, strength }) => rise.hits.map((hit) => ({ hit, strength })));
  const byRequest = grouped(hits, ({ hit }) => hit.path.request);
  const blamed = found.flatMap((one) => {
    // What follows a deviation in the same request is taken for its consequence, unless it is the surer of the two.
    const leads = (hit: Passage) => (other: (typeof hits)[number]) =>
      orderOf(other.hit) < orderOf(hit) && (other.strength > DOUBTFUL || one.strength <= DOUBTFUL);
    const begun = one.rise.hits.filter((hit) => !byRequest.get(hit.path.request)?.some(leads(hit)));
    return 2 * begun.length > one.rise.hits.length ? blame(one, all, begun.length / byRequest.size) : [];
  });
  return groupBy(blamed, ({ service }) => service).flatMap((own) => {
    const worst = maxBy(own, ({ strength }) => strength);
    const explains = own.reduce((total, finding) => total + (finding.explains ?? 0), 0);
    return worst ? [{ ...worst, explains: Math.min(1, explains) }] : [];
  });
}

const orderOf = ({ to, path }: Passage) => to?.order ?? path.endOrder;

function deviationOf(turn: Turn): Deviation {
  const { passage, added, skipped } = turn;
  const { from, path } = passage;
  const goesOn = ({ path, from: { service, order } }: Passage) =>
    path.steps.some((step) => step.service === service && step.order > order && !step.isError);
  // A callee is not to blame for its silence when its caller stopped before calling it.
  const neverCalled =
    !path.steps.some(({ service }) => service === skipped?.service) &&
    !goesOn(passage) &&
    turn.rise.before.some(goesOn);
  // Nor is it for being called: that a service comes into a request is its caller's doing.
  const ofAdded = added && (hasBegun(added.service, passage) || added.isError ? added : from);
  const { service } = ofAdded ?? (neverCalled ? from : (skipped ?? from));
  const answered = from.callee ?? from.service;
  const strength = Math.min(turn.strength, isOtherTraffic(turn) || isOtherBranch(turn) ? DOUBTFUL : 1);
  return {
    ...turn,
    strength,
    service,
    answered: answered !== service && hasBegun(service, passage) ? answered : undefined,
  };
}

/** Where every request has the same first span, the second one merely tells which kind of request came. */
const isOtherTraffic = ({ passage: { from, to } }: Turn) => from.order === 0 && to !== undefined && !to.isError;

/** A new step with no complaint may be a sound branch that other data takes, or one that requests now get as far as. */
const isOtherBranch = ({ added }: Turn) => added !== undefined && !added.isError;

/** When several callers change course after the same service's answer, the answer is at fault. One alone may be. */
function blame(deviation: Deviation, all: Deviation[], explains: number): Finding[] {
  const { service, answered, strength, since, over, rise, passage, added, skipped } = deviation;
  const [now, was] = [
    `${rise.hits.length}/${rise.after.length}`,
    `${Math.round(rise.shareBefore * rise.before.length)}/${rise.before.length}`,
  ];
  const [does, zh] = added ? ["take a new step", "多出一个步骤"] : ["leave out a step", "少了一个步骤"];
  const quote = (added ?? skipped)?.text ?? "";
  const common = { kind: "code" as const, strength, since, over, explains, quote, example: passage.path.request };
  const own = {
    ...common,
    service,
    says: { en: `${now} requests ${does}, against ${was} before`, zh: `${now} 的请求${zh}，此前为 ${was}` },
  };
  if (!answered) return [own];
  const ofCallee = {
    ...common,
    service: answered,
    says: {
      en: `After its answer, ${now} requests of ${service} ${does}, against ${was} before`,
      zh: `收到它的应答后，${service} 有 ${now} 的请求${zh}，此前为 ${was}`,
    },
  };
  const isWitness = (other: Deviation) =>
    other.answered === answered && other.service !== service && other.rise.surprise >= WITNESS;
  if (all.some(isWitness)) return [ofCallee];
  // Log statements show that the callee did as it always has. Its one span shows nothing of what it answered.
  const most = passage.from.callee ? DOUBTFUL : 1;
  return [
    { ...own, strength: Math.min(most, strength), explains: explains * CALLERS_SHARE },
    { ...ofCallee, strength: UNUSUAL, explains: explains * (1 - CALLERS_SHARE) },
  ];
}
