import type { Flow } from "../../../../../core/tools/signs.ts";
import { distinctBy } from "../../../../../core/util/collections.ts";
import { type Confinement, findConfinements } from "../../../../diagnosis/signals/confinement.ts";
import { show } from "../../../../diagnosis/signals/figures.ts";
import { harmOf, inCallsFrom, MEASURES, type Note } from "../../../../diagnosis/signals/quantity.ts";
import type { Shift } from "../../../../diagnosis/signals/shift.ts";
import { UNUSUAL } from "../../../../diagnosis/signals/strength.ts";
import { isOfSharedServer, REGION_LABELS, SERVED_LABELS, SUBJECT_LABELS } from "../../../../labels/subject.ts";
import { streamKey } from "../survey/present.ts";
import { endsOf, labelsNaming } from "../survey/request-queries.ts";
import type { Scope } from "../survey/scope.ts";
import { keysOf, loadQuestion, type Stream, type Streams } from "../survey/streams.ts";
import { fill, type Labels } from "../toolkit/labels.ts";
import { type Finding, findingOf } from "./findings.ts";
import { excessOf, isNotable, type Judged, perRequest, worstOfEach } from "./flows.ts";

/** Each takes a query of its own. */
const MOST_SLICED = 12;
/** Callers' figures are told too where they are this many times as bad as the service's own. */
const SEEN_AS_WORSE = 2;

const gainOf = ({ flow: { now, before = 0 } }: Judged) => Math.abs(now - before);
const strengthOf = ({ flow: { measure, now, before, certainty }, shift }: Judged) =>
  Math.max(UNUSUAL, harmOf(measure, now, before) * (0.5 + Math.max(certainty, shift.certainty) / 2));

/**
 * A finding for each service that got worse: in its own eyes, or in its callers', which is the only view there is of
 * one that is unreachable or has no metrics.
 */
export async function findSymptoms(
  scope: Scope,
  judged: Judged[],
  explain: (one: Judged) => Note[] | Promise<Note[]> = () => [],
): Promise<Finding[]> {
  const notable = judged.filter(isNotable).sort((a, b) => excessOf(b.flow) - excessOf(a.flow));
  const worst = worstOfEach(notable);
  const own = new Map(worst.flatMap((one) => (one.flow.caller ? [] : [[one.flow.service, one] as const])));
  const isToldAlready = (one: Judged) => {
    const itself = own.get(one.flow.service);
    return itself && (one.flow.measure === "traffic" || gainOf(one) < SEEN_AS_WORSE * gainOf(itself));
  };
  const seen = worst.filter((one) => one.flow.caller && !isToldAlready(one));
  const told = [...own.values(), ...distinctBy(seen, ({ flow }) => flow.service)];

  const isAlerting = ({ flow }: Judged) => Number(flow.service === scope.alerting);
  const sliced = await Promise.all(
    notable
      .filter(({ flow }) => flow.certainty > 0 && told.some((one) => isSliceOf(one.flow, flow)))
      .sort((a, b) => isAlerting(b) - isAlerting(a))
      .slice(0, MOST_SLICED)
      .map(async ({ streams, item, shift, flow }) => ({
        flow,
        found: await confinementsOf(scope, streams, item, shift, flow.measure),
      })),
  );
  return Promise.all(
    told.map(async (one) => {
      const found = sliced.flatMap(({ flow, found }) => (isSliceOf(one.flow, flow) ? found : []));
      const confinements = distinctBy(found, ({ label }) => label);
      return symptomOf(one, confinements, await explain(one));
    }),
  );
}

/** A proxy knows more of who sends a service's requests than the service does. */
const isSliceOf = (told: Judged["flow"], flow: Judged["flow"]) =>
  told.service === flow.service && (told.caller === flow.caller || flow.measure === "traffic");

function symptomOf(one: Judged, confinements: Confinement[], notes: Note[]): Finding {
  const { flow, item, series, shift, seasonal } = one;
  const { kind, by, metrics } = one.streams.family;
  const [measure, metric = ""] = [MEASURES[flow.measure], ...metrics];
  // What a metric of unknown meaning counts is best told by its name.
  const name = metric.replace(/[._](sum|count)$/, "");
  const title =
    by === "name" ? measure.title : { en: `${measure.title.en} in ${name}`, zh: `${name} 的${measure.title.zh}` };
  const quantity = { ...measure, title, kind: (flow.measure !== "traffic" && kind) || measure.kind };
  const where = confinements.slice(0, flow.measure === "traffic" ? 1 : 2).map(({ label, value, level }) => {
    const part = label === "instance" ? value : `${label} ${value}`;
    if (flow.measure === "traffic") return { en: `the change is in ${part}`, zh: `变化来自 ${part}` };
    const shown = show[measure.unit](level);
    return { en: `${shown} on ${part} alone`, zh: `仅 ${part} 异常，为 ${shown}` };
  });
  const confinedTo = Object.fromEntries(confinements.map(({ label, value }) => [label, value]));
  const subject = { ...series, service: item.service, namespace: item.namespace, instance: confinedTo.instance };
  const asEver = {
    ...shift,
    before: Number.isNaN(shift.before) ? shift.before : shift.level,
    onset: undefined,
    over: false,
  };
  const hasOnset = flow.certainty > 0 || seasonal;
  return findingOf(quantity, subject, hasOnset ? shift : asEver, {
    strength: strengthOf(one),
    series: streamKey(flow.measure, one.streams, item),
    seasonal,
    shared: (!flow.caller && isOfSharedServer(metric, item.rows[0])) || undefined,
    confinedTo: confinements.length > 0 ? confinedTo : undefined,
    notes: [inCallsFrom(flow.caller), ...where, ...notes],
  });
}

/** Each service's share of failures or mean duration, in any view that there is of it. */
export const examinedIn = (all: Streams[]) =>
  all
    .flatMap(({ close, calm }) => [...close, ...calm])
    .flatMap((stream) => (stream.isJudged ? [{ service: stream.service, ...perRequest(stream) }] : []));

/** These follow from a failure, and so always hold it. The rest of a mesh's labels repeat who calls whom. */
const NO_PART =
  /exception|error|reason|flags|status|code|result|outcome|success|fail|classification|^(source|destination)[_.]/;

/** Cuts one stream's requests by every label that they have, to see whether its trouble keeps to one value. */
async function confinementsOf(
  { reader, names }: Scope,
  { family, amount, matchersOf, watch }: Streams,
  stream: Stream,
  { from, to, onset = from }: Shift,
  measure: Flow["measure"],
): Promise<Confinement[]> {
  const { queries, loadsBy } = loadQuestion(family, amount);
  const seconds = Math.round(Math.max(watch.smearSeconds, Math.min(to - from, onset - watch.earliest)));
  const calmAt = Math.min(to - 1, Math.round(onset - watch.smearSeconds));
  const parts = { by: "without ()", rateSeconds: seconds, match: matchersOf(stream) };
  const range = { from: calmAt, to, step: to - calmAt };
  const answers = await Promise.all(queries.map((query) => reader.aside().range(fill(query, parts), range)));

  const naming = [...labelsNaming(family), ...(family.outcome ?? []), ...(family.offers ?? [])];
  const isPart = (label: string) =>
    !NO_PART.test(label) &&
    !naming.includes(label) &&
    ([...SERVED_LABELS, ...REGION_LABELS].includes(label) || !SUBJECT_LABELS.includes(label.replaceAll(".", "_")));
  const partsOf = (labels: Labels) => {
    const { instance, node, zone } = names.of(labels);
    // A caller's series says where the caller runs, which tells nothing of its callee.
    const where = family.side === "sent" || (family.caller && !labels.pod) ? {} : { instance, node, zone };
    return { ...where, ...Object.fromEntries(Object.entries(labels).filter(([label]) => isPart(label))) };
  };
  const loads = loadsBy(answers, (labels) =>
    keysOf(family, endsOf(family, labels, names)).includes(stream.key) ? [JSON.stringify(partsOf(labels))] : [],
  );
  const slices = loads.map(({ key, requests, amount }) => {
    const at = (point: number) => ({
      requests: seconds * (requests.values[point] || 0),
      amount: seconds * (amount.values[point] || 0),
    });
    return { labels: JSON.parse(key) as Labels, before: at(0), during: at(1) };
  });
  return findConfinements(slices, measure);
}
