import type { Flow } from "../../../../../core/tools/signs.ts";
import { type Confinement, findConfinements } from "../../../../diagnosis/signals/confinement.ts";
import type { Shift } from "../../../../diagnosis/signals/shift.ts";
import { REGION_LABELS, SERVED_LABELS, SUBJECT_LABELS } from "../../../../labels/subject.ts";
import { fill, type Labels } from "../toolkit/labels.ts";
import { endsOf, labelsNaming } from "./request-queries.ts";
import type { Scope } from "./scope.ts";
import { keysOf, loadQuestion, type Stream, type Streams } from "./streams.ts";

/** These follow from a failure, and so always hold it. The rest of a mesh's labels repeat who calls whom. */
const NO_PART =
  /exception|error|reason|flags|status|code|result|outcome|success|fail|classification|^(source|destination)[_.]/;

/** Cuts one stream's requests by every label that they have, to see whether its trouble keeps to one value. */
export async function confinementsOf(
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
