import { isOfKind, type SignKind } from "../../../core/tools/signs.ts";
import { clamp, maxBy } from "../../analysis/stats.ts";
import { isInOtherNamespace } from "../../labels/subject.ts";
import { FAILING_SHARE } from "../signals/quantity.ts";
import { CLEARLY_WRONG } from "../signals/strength.ts";
import { type Board, involvementOf, originOf } from "./board.ts";
import { type Clue, isHarm, isSymptom } from "./clues.ts";
import { isOfBareQueue } from "./queues.ts";
import { credence, wasExamined } from "./views.ts";
import { byScore, isUsedUnseen, LIKELY, PROBABLE, servicesOn, type Weighed, weigh } from "./weigh.ts";

/** A service can be short of these and still answer well. A dead one shows no symptoms, so other faults are not doubted. */
export const RESOURCE_FAULTS: SignKind[] = [
  ...(["cpu", "memory", "gc", "disk", "autoscaler", "network"] as const),
  ...(["pool", "threads", "file_descriptors", "connections", "saturation"] as const),
];

const UNREADY: SignKind[] = ["down", "no_endpoints", "probe"];
const OF_WAITING: SignKind[] = [
  "pool",
  "threads",
  "connections",
  "backlog",
  "memory",
  "saturation",
  "crashing",
  ...UNREADY,
];
/** The other faults that a fault brings about in its own service. */
const BRINGS_ABOUT: Partial<Record<SignKind, SignKind[]>> = {
  gc: ["cpu", "memory", "threads", "backlog"],
  canary: ["cpu"],
  autoscaler: ["cpu"],
  cpu: ["backlog"],
  memory: ["crashing", "backlog", ...UNREADY],
  crashing: ["backlog", ...UNREADY],
  down: ["backlog"],
  ...Object.fromEntries(
    ["unschedulable", "image_pull", "missing_config", "quota"].map((kind) => [kind, [...UNREADY, "backlog"]]),
  ),
  probe: ["down", "no_endpoints"],
  no_endpoints: ["down"],
  node: ["down"],
  pool: ["threads", "backlog"],
  known_cause: ["pool", "threads", "connections", "file_descriptors", "saturation", "backlog"],
  db_locks: ["slow_queries", "db_connections"],
};

/** What a fault is still worth, by how its service stands to the harm. */
const FIT = { knockOn: 0.5, slight: 0.55, unmeasured: 0.9, unfelt: 0.7, besideThePoint: 0.45, bystander: 0.35 };
const [SHARED, UNPLACED] = [0.85, 0.7];

/** Each fault, by how well its service fits the harm. Those that another brings about are folded into that one. */
export function weighFaults(board: Board, origins: Weighed[]): Weighed[] {
  const faults = board.clues
    .filter((clue) => clue.kind !== "deploy" && (!isSymptom(clue) || clue.explains !== undefined))
    .map((clue) => weighFault(clue, board, origins));
  const brings = (cause: Weighed, effect: Weighed) =>
    cause.score >= LIKELY && cause.service === effect.service && BRINGS_ABOUT[cause.kind]?.includes(effect.kind);
  const roots = faults
    .filter((fault) => !faults.some((other) => brings(other, fault)))
    .map((root) => ({
      ...root,
      score: Math.max(root.score, ...faults.filter((other) => brings(root, other)).map(({ score }) => score)),
    }));
  return roots
    .map((fault) => (isKnockOn(fault, roots, board) ? { ...fault, score: fault.score * FIT.knockOn } : fault))
    .sort(byScore);
}

/** What waits for a broken service runs out of threads, falls behind and fails its probes. */
function isKnockOn(fault: Weighed, faults: Weighed[], board: Board): boolean {
  // Where requests are counted, they have said so already.
  const isDiscounted = board.partsOf(fault.service).some((part) => credence(part.view) === 1 && part.origin < 0.5);
  if (isDiscounted || !OF_WAITING.includes(fault.kind)) return false;
  const isBelow = (other: Weighed) =>
    board.graph.isDeeper(other.service, fault.service) ||
    (other.place === "unplaced" && other.timing === "near" && isUsedUnseen(other) && !isUsedUnseen(fault));
  return faults.some((other) => other.score > PROBABLE && !other.harmless && isBelow(other));
}

function weighFault(clue: Clue, board: Board, origins: Weighed[]): Weighed {
  const { service: alerting = clue.service, about = [] } = board;
  const isNamed = !isSymptom(clue) && about.some((kind) => isOfKind(clue.kind, kind));
  // A fault too slight to hurt anyone yet still answers an alert that warns of that very fault.
  const isWarnedOf = isNamed && clue.service === alerting;
  const weighed = weigh(isWarnedOf ? { ...clue, strength: Math.max(clue.strength + 0.2, CLEARLY_WRONG) } : clue, board);
  const own = { ...weighed, strength: clue.strength, score: Math.min(1, weighed.score) };
  if (clue.explains !== undefined) {
    const byPlace = own.place === "unrelated" ? FIT.knockOn : 1;
    return { ...own, score: own.score * byPlace * (0.5 + clamp(clue.explains / 0.6) / 2) };
  }
  const tenants = servicesOn(clue.service, board).filter((one) => !board.mapped || board.graph.needs(alerting, one));
  const fits = (tenants.length > 0 ? tenants : [clue.service]).map((service) => fitOf(service, clue, board, origins));
  // A queue does not fill by itself, so this only shows where to look.
  if (isOfBareQueue(clue)) return { ...own, score: own.score * (own.place === "unrelated" ? 0 : FIT.slight) };
  const { fit = 0, harmless } = maxBy(fits, ({ fit }) => fit) ?? {};
  const unplaced = isUsedUnseen(clue) || isNamed || board.service === undefined ? SHARED : UNPLACED;
  const byPlace = { needed: 1, unplaced, unrelated: 0 }[own.place];
  return {
    ...own,
    harmless: harmless && !isWarnedOf,
    score: own.score * byPlace * (isWarnedOf ? Math.max(fit, FIT.unfelt) : fit),
  };
}

/** How well trouble in this service would account for the alert. */
function fitOf(service: string, { kind, service: faulty, namespace }: Clue, board: Board, origins: Weighed[]) {
  const hurt = board.clues.find((clue) => clue.service === service && isHarm(clue));
  if (hurt && isInOtherNamespace({ namespace }, hurt)) return { fit: FIT.bystander, harmless: true };
  const parts = board.partsOf(service);
  const harmed = parts.filter(({ view, lostOn }) => Math.max(credence(view), credence(lostOn)) === 1);
  const [likeliest] = origins.filter(({ score }) => score >= PROBABLE).sort(byScore);
  if (harmed.length > 0) {
    // Callers stop calling what is broken, so its share of their harm understates it.
    const isCutOff = isOfKind(kind, "down") && board.graph.callersOf(service).includes(likeliest?.service ?? "");
    const fits = harmed.map((part) => {
      const itsOwn = Math.max(credence(part.view) * originOf(part), credence(part.lostOn));
      // Failures add up exactly, whereas a little of the mean latency may be all of its tail.
      const least = part.harm === "errors" && board.isFelt ? FIT.bystander : FIT.slight;
      return (
        Math.max(isCutOff ? 1 : least, involvementOf(part)) * part.salience * (FIT.knockOn + (1 - FIT.knockOn) * itsOwn)
      );
    });
    return { fit: Math.max(...fits) };
  }
  if (service === board.service && service === faulty) return { fit: 1 };

  const isBelow = (origin: Weighed) => !board.graph.has(service) || board.graph.needs(origin.service, service);
  const liesElsewhere = likeliest !== undefined && !isBelow(likeliest);
  const latency = board.views.latency.of(service);
  const isWatched = latency ? !latency.thin : wasExamined(service, "latency", board);
  if (kind === "down" && answersItsCallers(service, board)) return { fit: FIT.bystander, harmless: true };
  if (!RESOURCE_FAULTS.includes(kind)) return { fit: liesElsewhere ? FIT.besideThePoint : 1 };
  if (!isWatched) return { fit: liesElsewhere ? FIT.besideThePoint : FIT.unmeasured };
  const isAnswered = likeliest !== undefined || kind === "cpu" || service !== faulty;
  return { fit: isAnswered ? FIT.bystander : FIT.unfelt, harmless: true };
}

/** One that cannot be scraped, or has lost a copy, may still serve every call. */
function answersItsCallers(service: string, { graph, views }: Board): boolean {
  const links = graph.callersOf(service).flatMap((caller) => views.errors.link(caller, service) ?? []);
  return links.some(({ thin }) => !thin) && links.every(({ flow }) => (flow?.now ?? 1) < FAILING_SHARE);
}
