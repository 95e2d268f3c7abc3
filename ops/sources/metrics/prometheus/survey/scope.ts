import type { ToolOutcome } from "../../../../../core/tools/tool.ts";
import { SECOND_MS } from "../../../../../core/util/clock.ts";
import { Setback } from "../../../../clients/rest-api.ts";
import { type Alerted, alertArgument } from "../../../../diagnosis/topology/alert-argument.ts";
import type { Recognised } from "../../../../diagnosis/topology/family.ts";
import { Names } from "../../../../diagnosis/topology/names.ts";
import { boundsOf } from "../../../../labels/subject.ts";
import { BY_INSTANCE, fill, select } from "../toolkit/labels.ts";
import { Reader } from "../toolkit/reader.ts";
import { type MetricsCall, type MetricsTool, prometheusTool, scopeArguments } from "../toolkit/tool.ts";
import { type Window, windowOf } from "../toolkit/window.ts";
import { groupingOf } from "./grouping.ts";
import { counterOf, endsOf, labelsNaming } from "./request-queries.ts";
import { type Topology, topologyOf } from "./topology.ts";

/** Where, when and at what one diagnosis looks. */
export interface Scope {
  reader: Reader;
  window: Window;
  topology: Topology;
  names: Names;
  /** The only one to report on. */
  service?: string;
  /** The one to search around. */
  alerting?: string;
}

interface Asked {
  service?: string;
  since?: string;
  alert?: Alerted;
}

/** Series that say where pods run, and what machines are called. */
const PLACES = ["kube_pod_info", "kube_node_info", "kube_node_labels", "node_uname_info"];
const PLACE_LABELS = "internal_ip, host_ip";
const SHARED_FOR_MS = 5 * SECOND_MS;

interface Moment {
  now: Date;
  replies: Map<string, never>;
  grounds: Map<string, Promise<Scope>>;
  checks: number;
}

/** The checks of an alert, and the alerts of one fault, ask much the same. Those that overlap share each reply. */
const moments = new Map<string, Moment>();

export async function withScope<Result>(
  { service, since, alert = {} }: Asked,
  { source, now, context }: MetricsCall,
  run: (scope: Scope) => Promise<Result>,
): Promise<Result> {
  const [key, asked] = [`${source.id} ${source.url}`, JSON.stringify([since, alert])];
  const last = moments.get(key);
  const moment: Moment =
    last && Math.abs(+now - +last.now) <= SHARED_FOR_MS
      ? last
      : { now, replies: new Map<string, never>(), grounds: new Map(), checks: 0 };
  moments.set(key, moment);
  moment.checks++;
  try {
    const reader = new Reader(source, moment.now, context, { shared: moment.replies });
    const reading = moment.grounds.get(asked) ?? readGround(reader.aside(), since, alert);
    moment.grounds.set(asked, reading);
    const ground = await reading.catch((error: unknown) => {
      if (error instanceof Setback || context.signal.aborted) throw error;
      return readGround(reader.aside(), since, alert);
    });
    reader.heed(ground.reader);
    return await run({ ...ground, reader, service: service && ground.names.resolve(service) });
  } finally {
    if (--moment.checks === 0 && moments.get(key) === moment) moments.delete(key);
  }
}

/** A pod that has just gone may be the very one that matters. */
const lately = (reader: Reader, metric: string, more = "") =>
  reader.instant(`group(last_over_time(${metric}[15m])) by (${BY_INSTANCE}${more})`);

export async function readNames(reader: Reader, alert: Alerted = {}, targets = lately(reader, "up")): Promise<Names> {
  const places = PLACES.map((metric) => lately(reader, metric, `, ${PLACE_LABELS}`));
  const [scraped = [], ...placed] = (await Promise.all([targets, ...places])).map((samples) =>
    samples.map(({ labels }) => labels),
  );
  return new Names(scraped, placed.flat(), boundsOf(alert));
}

async function readGround(reader: Reader, since: string | undefined, alert: Alerted) {
  const targets = lately(reader, "up");
  const [window, topology, names] = await Promise.all([
    windowOf(reader, since),
    topologyOf(reader, () => targets),
    readNames(reader, alert, targets),
  ]);
  const serving = topology.families.flatMap((one) => (one.shape === "requests" && one.side !== "sent" ? one : []));
  await Promise.all(serving.map((family) => learnServers(reader, topology, family, names)));
  return { reader, window, topology, names, alerting: alert.service && names.resolve(alert.service) };
}

/** Some services are no scrape target, and callers know some only by the interfaces that they offer. */
async function learnServers(reader: Reader, topology: Topology, family: Recognised<"requests">, names: Names) {
  const { offers = [] } = family;
  const by = groupingOf(topology, family.metrics, [...labelsNaming(family), ...offers], (labels) =>
    endsOf(family, labels, names),
  );
  for (const { labels } of await reader.instant(fill(`group(${select(counterOf(family))}) $by`, { by }))) {
    const ends = endsOf(family, labels, names);
    if (!ends) continue;
    names.add(ends.service, ends.namespace);
    if (names.of(labels).workload === ends.service) names.servers.add(ends.service);
    for (const alias of offers.flatMap((label) => labels[label] ?? [])) {
      if (!names.has(alias)) names.aliases.set(alias, ends.service);
    }
  }
}

export const diagnosticTool = (
  name: string,
  description: string,
  run: (scope: Scope) => Promise<ToolOutcome>,
): MetricsTool =>
  prometheusTool({ name, description, arguments: { ...scopeArguments, alert: alertArgument } }, (args, call) =>
    withScope(args, call, run),
  );

export const nothingFound = ({ reader, service }: Scope, what: string): ToolOutcome =>
  reader.empty(service ? `${what} of service ${JSON.stringify(service)}` : what);
