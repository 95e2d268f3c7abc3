import { distinctBy, grouped } from "../../../core/util/collections.ts";
import { type Board, involvementOf } from "./board.ts";
import { isHarm } from "./clues.ts";
import { byScore, PROBABLE, servicesOn, type Weighed } from "./weigh.ts";

type Level = "node" | "zone";

/** For a place that has the trouble of several services or a fault of its own, and for one that has neither. */
const [CORROBORATED, ALONE] = [0.9, 0.6];
const MOST_NAMED = 3;

/** The nodes and zones that the trouble keeps to. `seen` is every sign that has to do with the alert. */
export function findPlaces(board: Board, seen: Weighed[], faults: Weighed[]): Weighed[] {
  const troubles = seen.filter(({ kind, timing }) => kind !== "traffic" && timing !== "early").sort(byScore);
  const confinedAt = (level: Level) =>
    [...grouped(troubles, ({ confinedTo }) => confinedTo?.[level] ?? "")].flatMap(([name, clues]) =>
      name ? [{ name, clues: distinctBy(clues, ({ service }) => service) }] : [],
    );

  const nodes = confinedAt("node").flatMap(({ name, clues }) => {
    const own = faults.find(({ service, strength }) => service === name && strength >= PROBABLE);
    return own || clues.length > 1 ? placeBehind(board, name, "node", clues, own) : [];
  });
  const zones = confinedAt("zone").flatMap(({ name, clues }) => {
    const narrower = new Set(clues.map(({ confinedTo: to }) => to?.node ?? to?.instance ?? to?.version));
    return narrower.size === 1 && !narrower.has(undefined) ? [] : placeBehind(board, name, "zone", clues);
  });
  const hosts = faults
    .filter((fault) => fault.score >= PROBABLE && !nodes.some(({ service }) => service === fault.service))
    .flatMap((fault) => hostBehind(board, fault, troubles));

  const isInBadZone = ({ service: node }: Weighed) =>
    board.zones.some(([name, zone]) => name === node && zones.some(({ service }) => service === zone));
  return [...zones, ...[...nodes, ...hosts].filter((node) => !isInBadZone(node))];
}

/** A service with one copy has no others to be compared with, so only its machine's own fault points there. */
function hostBehind(board: Board, fault: Weighed, troubles: Weighed[]): Weighed[] {
  const tenants = servicesOn(fault.service, board);
  const ofTenants = troubles.filter(({ service, confinedTo }) => tenants.includes(service) && !confinedTo?.node);
  const clues = distinctBy(ofTenants, ({ service }) => service);
  if (clues.length < (fault.kind === "node" ? 1 : 2)) return [];
  return placeBehind(board, fault.service, "node", clues, fault).map((place) => ({ ...place, score: fault.score }));
}

function placeBehind(board: Board, name: string, level: Level, clues: Weighed[], fault?: Weighed): Weighed[] {
  const shown = fault ?? clues[0];
  if (!shown) return [];
  const services = clues.map(({ service }) => service);
  const listed = services.slice(0, MOST_NAMED).join(", ") + (services.length > MOST_NAMED ? ", …" : "");
  const sizes = clues.flatMap((clue) => (isHarm(clue) ? board.partsOf(clue.service).map(involvementOf) : 1));
  return [
    {
      ...shown,
      ...{ service: name, kind: fault?.kind ?? level, instance: undefined, harmless: false, accountsFor: services },
      place: clues.some(({ place }) => place === "needed") ? "needed" : "unplaced",
      // Each service has only a part of a place's harm, so their parts add up.
      score: (fault || clues.length > 1 ? CORROBORATED : ALONE) * Math.min(1, Math.hypot(...sizes)),
      evidence: [...new Set([shown, ...clues].flatMap(({ evidence }) => evidence))],
      says: {
        en: `Trouble in ${listed} keeps to this ${level}: ${shown.says.en}`,
        zh: `${listed} 的异常集中在该${level === "node" ? "节点" : "可用区"}：${shown.says.zh}`,
      },
    },
  ];
}
