import { maxBy, sum } from "../../../../analysis/stats.ts";
import { Names } from "../../../../diagnosis/topology/names.ts";
import { groupingOf } from "../survey/grouping.ts";
import { endsOf, failureQueries, labelsNaming } from "../survey/request-queries.ts";
import { loadQuestion, type Requests } from "../survey/streams.ts";
import { topologyOf } from "../survey/topology.ts";
import { BY_SERVICE, fill, quote } from "../toolkit/labels.ts";
import type { Reader } from "../toolkit/reader.ts";

/** What services count of themselves comes before what a mesh counts of the same requests. */
async function servedFamilies(reader: Reader) {
  const topology = await topologyOf(reader.aside(), () => reader.aside().instant("group(up) by (job)"));
  const served = topology.families.filter(
    (family): family is Requests => family.shape === "requests" && family.side !== "sent" && family.by !== "shape",
  );
  return { topology, own: served.filter(({ caller }) => !caller), meshed: served.filter(({ caller }) => caller) };
}

/** PromQL for the requests that each service serves a second. Undefined where nothing counts them. */
export async function servedRate(reader: Reader, rateSeconds: number): Promise<string | undefined> {
  const { own, meshed } = await servedFamilies(reader);
  const rateOf = (family: Requests) => {
    const [label] = family.service ?? [];
    const rate = fill(failureQueries(family).queries[0] ?? "", { by: `by (${label ?? BY_SERVICE})`, rateSeconds });
    const named = label ? `label_replace(${rate}, "service", "$1", ${quote(label)}, "(.+)")` : rate;
    // `or` would drop a series whose labels another family has too.
    return `label_replace(${named}, "family", ${quote(family.name)}, "", "")`;
  };
  const totals = [own, meshed].flatMap((some) =>
    some.length > 0 ? `sum by (${BY_SERVICE}) (${some.map(rateOf).join(" or ")})` : [],
  );
  return totals.join(" or ") || undefined;
}

/** NaN when it served none. */
export async function failedShare(reader: Reader, service: string | undefined, seconds: number): Promise<number> {
  const { topology, own, meshed } = await servedFamilies(reader);
  const names = new Names([], [], {});
  async function tallyOf(family: Requests) {
    const { queries, outcomes, loadsBy } = loadQuestion(family, "failures");
    const by = groupingOf(topology, family.metrics, [...labelsNaming(family), ...outcomes]);
    const answers = await Promise.all(
      queries.map((query) => reader.instant(fill(query, { by, rateSeconds: seconds }))),
    );
    const rows = answers.map((samples) =>
      samples.map(({ labels, value }) => ({ labels, times: [0], values: [value] })),
    );
    const [load] = loadsBy(rows, (labels) =>
      !service || endsOf(family, labels, names)?.service === service ? [""] : [],
    );
    // Where nothing tells a failure from a success, every request would count as good.
    const judged = load?.isJudged ? load : undefined;
    return { requests: judged?.requests.values[0] ?? 0, failed: judged?.amount.values[0] ?? 0 };
  }
  const counted = await Promise.all(own.map(tallyOf));
  const byMesh = counted.some(({ requests }) => requests > 0) ? [] : await Promise.all(meshed.map(tallyOf));
  const tallies = [...counted, maxBy(byMesh, ({ requests }) => requests) ?? { requests: 0, failed: 0 }];
  return sum(tallies.map(({ failed }) => failed)) / sum(tallies.map(({ requests }) => requests));
}
