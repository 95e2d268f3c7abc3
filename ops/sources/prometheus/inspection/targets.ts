import type { Phrase, Sign } from "../../../../core/signs.ts";
import { sum } from "../../../analysis/stats.ts";
import { describeSign, shortList, worstFirst } from "../../../inspection/listing.ts";
import { counted } from "../../host/readings.ts";
import { chartOf } from "../toolkit/chart.ts";
import { BY_SERVICE, instanceOf, ofService, serviceOf } from "../toolkit/labels.ts";
import { type Reader, type Sample, timeOf } from "../toolkit/reader.ts";
import { metricsTool, scopeArguments } from "../toolkit/tool.ts";
import { type Window, windowOf } from "../toolkit/window.ts";

/** A metric that is 1 while something answers and 0 while it does not. */
interface Gauge {
  metric: string;
  things: Phrase;
  /** The strength when all of a service's fail. */
  strength: number;
}

const GAUGES: Gauge[] = [
  { metric: "up", things: { en: "targets", zh: "抓取目标" }, strength: 1 },
  // A probe also fails for a fault further down, or for a bad certificate.
  { metric: "probe_success", things: { en: "probes", zh: "探测" }, strength: 0.8 },
  ...["pg_up", "mysql_up", "redis_up"].map((metric) => ({
    metric,
    things: { en: "servers", zh: "服务器" },
    strength: 1,
  })),
];

const MOST_NAMED = 3;
const MOST_CHARTS = 3;
/** A deploy restarts a target once. */
const FLAPPING_DROPS = 3;
/** For what may well be meant, or is not new. */
const DOUBTFUL = 0.5;

type Found = Sign & { gauge: Gauge };
type Ask = (query: string) => Promise<Map<string, Sample[]>>;

export const checkTargets = metricsTool({
  name: "check_targets",
  description: "Finds scrape targets that are down, flapping or gone, and probes that fail, with since when.",
  arguments: scopeArguments,
  async run({ service, since }, reader) {
    const window = await windowOf(reader, since);
    const ask: Ask = async (query) => byService(await reader.instant(ofService(query, service)));
    const surveys = await Promise.all(GAUGES.map((gauge) => survey(gauge, window, ask)));
    const services = [...new Set(surveys.flatMap(({ services }) => services))];
    if (services.length === 0) return reader.empty(`targets or probes${service ? ` of ${service}` : ""}`);

    const found = worstFirst(surveys.flatMap(({ signs }) => signs));
    const { listed, partial } = shortList(found);
    const signs = await Promise.all(
      listed.map(async ({ gauge, ...sign }, rank) => ({
        ...sign,
        chart: rank < MOST_CHARTS ? await chartFor(reader.aside(), gauge, sign.service, window) : undefined,
      })),
    );
    const troubled = new Set(found.map(({ service }) => service)).size;
    const ofAll = counted(services.length, "service");
    const verdict =
      troubled > 0
        ? `Down or unsteady: ${troubled} of ${ofAll}.`
        : `Every target and probe is up: ${sum(surveys.map(({ total }) => total))} in ${ofAll}.`;
    return reader.ok([verdict, ...signs.map(describeSign)].join("\n"), {
      range: window,
      partial,
      reading: { examined: { kinds: ["down"], services }, signs },
    });
  },
});

/** Asks only for single values, so that the answer stays small when thousands of targets are down. */
async function survey(gauge: Gauge, { from, to, step, normalUntil }: Window, ask: Ask) {
  const { metric } = gauge;
  const recent = `${Math.ceil(to - normalUntil)}s`;
  const lastSeen = await ask(
    `max by (${BY_SERVICE}) (max_over_time(timestamp(${metric})[${recent}:${step}s]) or timestamp(${metric}))`,
  );
  if (lastSeen.size === 0) return { services: [], total: 0, signs: [] };
  const [totals, down, drops] = await Promise.all([
    ask(`count by (${BY_SERVICE}) (${metric})`),
    // When each was last up, or 0 if it never was.
    ask(
      `(max_over_time(timestamp(${metric} == 1)[${to - from + step}s:${step}s]) and ${metric} == 0) or ${metric} == 0`,
    ),
    ask(`resets(${metric}[${recent}]) >= ${FLAPPING_DROPS} and ${metric}`),
  ]);
  const totalOf = (service: string) => sum(valuesOf(totals.get(service) ?? []));
  const signs = [...lastSeen].flatMap(([service, seen]): Found[] => {
    const [failing, flapping] = [down.get(service), drops.get(service)];
    const about = { kind: "down", service, gauge } as const;
    if (failing) return [{ ...about, ...outage(gauge, failing, totalOf(service), { step, to }) }];
    if (flapping) return [{ ...about, ...flaps(flapping) }];
    return totals.has(service) ? [] : [{ ...about, ...departure(gauge, seen) }];
  });
  const services = [...lastSeen.keys()];
  return { services, total: sum(services.map(totalOf)), signs };
}

function outage(
  { things, strength }: Gauge,
  failing: Sample[],
  total: number,
  { step, to }: Pick<Window, "step" | "to">,
) {
  const lastUps = valuesOf(failing).filter((time) => time > 0);
  const isNew = lastUps.length > 0;
  const names = namesOf(failing);
  const [en, zh] = isNew ? ["", ""] : [", and not up at any time looked at", "，且在所查时段内从未正常"];
  return {
    instance: soleInstance(failing),
    strength: isNew ? strength * (0.7 + (0.3 * failing.length) / total) : DOUBTFUL,
    since: isNew ? timeOf(Math.min(to, Math.min(...lastUps) + step)) : undefined,
    says: {
      en: `${failing.length} of ${total} ${things.en} down (${names})${en}`,
      zh: `${total} 个${things.zh}中有 ${failing.length} 个不可用（${names}）${zh}`,
    },
  };
}

function flaps(flapping: Sample[]) {
  const [names, drops] = [namesOf(flapping), sum(valuesOf(flapping))];
  return {
    instance: soleInstance(flapping),
    strength: 0.6,
    says: { en: `up now, but went down ${drops} times (${names})`, zh: `当前正常，但曾中断 ${drops} 次（${names}）` },
  };
}

const departure = ({ things }: Gauge, seen: Sample[]) => ({
  strength: DOUBTFUL,
  since: timeOf(Math.floor(Math.max(...valuesOf(seen)))),
  says: { en: `all its ${things.en} are gone from Prometheus`, zh: `其所有${things.zh}已从 Prometheus 中消失` },
});

async function chartFor(reader: Reader, { metric, things }: Gauge, service: string, window: Window) {
  const lines = await reader.range(`sum(${ofService(metric, service)})`, window);
  const title = { en: `${service}: ${things.en} that are up`, zh: `${service}：正常的${things.zh}数` };
  return chartOf(
    title,
    "number",
    lines.map((line) => ({ ...line, label: service })),
  );
}

function byService(samples: Sample[]): Map<string, Sample[]> {
  const groups = new Map<string, Sample[]>();
  for (const sample of samples) {
    const service = serviceOf(sample.labels);
    if (!groups.get(service)?.push(sample)) groups.set(service, [sample]);
  }
  return groups;
}

const valuesOf = (samples: Sample[]): number[] => samples.map(({ value }) => value);

const soleInstance = ([first, second]: Sample[]) => (first && !second ? instanceOf(first.labels) : undefined);

function namesOf(samples: Sample[]): string {
  const names = samples.slice(0, MOST_NAMED).map(({ labels }) => instanceOf(labels) ?? serviceOf(labels));
  return names.join(", ") + (samples.length > MOST_NAMED ? ", …" : "");
}
