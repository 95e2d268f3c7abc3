import { grouped } from "../../../../../core/util/collections.ts";
import { added } from "../../../../analysis/series.ts";
import { fill, firstLabel, type Labels, select } from "../toolkit/labels.ts";
import type { LabelledSeries } from "../toolkit/reader.ts";
import { type Answer, type Item, read } from "./focus.ts";
import { groupingOf, isLarge } from "./grouping.ts";
import { counterOf, endsOf, labelsNaming } from "./request-queries.ts";
import type { Scope } from "./scope.ts";
import { type Amount, type Load, loadQuestion, type Requests, relatedTo, requestFamilies } from "./streams.ts";

const VERSION_LABELS = [
  "destination_version",
  "destination_canonical_revision",
  "service_version",
  "app_version",
  "version",
];

/** What one service serves, by version. */
export interface Versioned extends Item {
  versions: (Load & { name: string /** Those that serve it now. */; instances: (string | undefined)[] })[];
}

export async function readVersions(scope: Scope, amount: Amount): Promise<Answer<Versioned>[]> {
  const served = requestFamilies(scope).filter(({ side }) => side !== "sent");
  return (await Promise.all(served.map((family) => readFamily(scope, family, amount)))).flat();
}

async function readFamily(scope: Scope, family: Requests, amount: Amount): Promise<Answer<Versioned>[]> {
  const { reader, names, topology } = scope;
  const { queries, outcomes, loadsBy } = loadQuestion(family, amount);
  const inUse = await reader
    .aside()
    .instant(fill(`group(${select(counterOf(family))}) by (${VERSION_LABELS.join(", ")})`, {}));
  const versionOf = (labels: Labels) => firstLabel(labels, VERSION_LABELS);
  const count = new Set(inUse.flatMap(({ labels }) => versionOf(labels) ?? [])).size;
  if (queries.length === 0 || count < (isLarge(topology, family.metrics) ? 2 : 1)) return [];

  function itemsOf(answers: LabelledSeries[][]): Versioned[] {
    const loads = loadsBy(answers, (labels) => {
      const [service, name] = [endsOf(family, labels, names)?.service, versionOf(labels)];
      return service && name ? [JSON.stringify({ service, name, instance: names.of(labels).instance })] : [];
    }).map((load) => ({ ...load, ...(JSON.parse(load.key) as { service: string; name: string; instance?: string }) }));
    const judged = loads.filter(({ isJudged }) => isJudged);
    return [...grouped(judged, ({ service }) => service)].map(([service, own]) => ({
      ...{ key: service, service, rows: own.flatMap(({ rows }) => rows) },
      versions: [...grouped(own, ({ name }) => name)].map(([name, copies]) => ({
        name,
        requests: added(copies.map(({ requests }) => requests)),
        amount: added(copies.map(({ amount }) => amount)),
        instances: copies.filter(({ requests }) => requests.values.at(-1)).map(({ instance }) => instance),
      })),
    }));
  }
  const naming = labelsNaming(family);
  const by = groupingOf(topology, family.metrics, [...naming, ...outcomes, ...VERSION_LABELS]);
  const stir = ({ versions }: Versioned) => versions.length - 1;
  return [await read(scope, { metrics: family.metrics, queries, by, naming, itemsOf, stir }, () => relatedTo(scope))];
}
