import type { Phrase, Sign } from "../../../../../core/tools/signs.ts";
import { failure } from "../../../../../core/tools/tool.ts";
import { grouped } from "../../../../../core/util/collections.ts";
import { sum } from "../../../../analysis/stats.ts";
import { UNUSUAL } from "../../../../diagnosis/signals/strength.ts";
import { isOfSharedServer, roleOf } from "../../../../labels/subject.ts";
import { countServices, describeSign, shortList, unlistedIn, worstFirst } from "../../../toolkit/listing.ts";
import { matchersFor } from "../survey/grouping.ts";
import { type Place, placeOf } from "../survey/levels.ts";
import { confinedPlaces, describeSome } from "../survey/outage.ts";
import { levelsOf, notServicesAmong, type Present, seriesKey } from "../survey/present.ts";
import { diagnosticTool, type Scope } from "../survey/scope.ts";
import { chartOf } from "../toolkit/chart.ts";
import { type Sample, timeOf } from "../toolkit/reader.ts";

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

const MOST_CHARTS = 3;
/** A deploy restarts a target once. */
const FLAPPING_DROPS = 3;
/** For what may well be meant, or is not new. */
const DOUBTFUL = 0.5;

type Target = Sample & Place;
type Found = Sign & { gauge: Gauge; match: string };

export const checkTargets = diagnosticTool(
  "check_targets",
  "Finds scrape targets that are down, flapping or gone, and probes that fail, with since when.",
  async (scope) => {
    const { reader, window, service, names } = scope;
    const surveys = await Promise.all(GAUGES.map((gauge) => survey(scope, gauge)));
    const services = [...new Set(surveys.flatMap(({ services }) => services))];
    if (services.length === 0) return reader.empty(`targets or probes${service ? ` of ${service}` : ""}`);

    if (services.length > 1 && surveys.every(({ total }) => total === 0)) {
      const reason = `Prometheus "${reader.source.id}" has no new sample of any target, so nothing is known of the present.`;
      return failure(reason, "Check that it is scraping, and that what writes to it is running.");
    }

    const found = worstFirst(surveys.flatMap(({ signs }) => signs));
    const { listed, partial } = shortList(found);
    const signs = await Promise.all(
      listed.map(async ({ gauge, match, ...sign }, rank) => ({
        ...sign,
        chart: rank < MOST_CHARTS ? await chartFor(scope, gauge, sign.service, match) : undefined,
      })),
    );
    const troubled = new Set(found.map(({ service }) => service)).size;
    const named = new Set(surveys.flatMap((one) => one.services.filter((name) => !one.notServices.has(name))));
    const notServices = services.filter((name) => !named.has(name));
    const ofAll = countServices(services, notServices);
    const verdict =
      troubled > 0
        ? `Down or unsteady: ${troubled} ${notServices.length > 0 ? "among" : "of"} ${ofAll}.`
        : `Every target and probe is up: ${sum(surveys.map(({ total }) => total))} in ${ofAll}.`;
    const { runsOn, zones } = names;
    return reader.ok([verdict, ...signs.map(describeSign)], {
      range: window,
      gaps: [partial],
      reading: {
        ...{ examined: { kinds: ["down"], services }, signs, runsOn, zones, aliases: names.otherNames },
        ...{ notServices, unlisted: unlistedIn(found, listed) },
        levels: scope.alerting ? undefined : levelsOf(surveys.flatMap(({ levels }) => levels)),
      },
    });
  },
);

/** Asks only for single values, so that the answer stays small when thousands of targets are down. */
async function survey(scope: Scope, gauge: Gauge) {
  const { from, to, step, normalUntil } = scope.window;
  const { metric } = gauge;
  const recent = `${Math.ceil(to - normalUntil)}s`;
  const [present, missing, drops] = await Promise.all([
    ask(scope, metric),
    ask(scope, `last_over_time(${metric}[${recent}]) unless ${metric}`),
    ask(scope, `resets(${metric}[${recent}]) >= ${FLAPPING_DROPS} and ${metric}`),
  ]);
  const targets = [...present.values(), ...missing.values()].flat();
  const everyRow = rowsOf(targets);
  // A subquery is slow, so it is kept to the targets that need one.
  const askOf = async (some: Target[], query: (selector: string) => string) =>
    some.length > 0
      ? ask(scope, query(`${metric}{${matchersFor(rowsOf(some), everyRow, [])}}`))
      : new Map<string, Target[]>();
  const [gone, down] = await Promise.all([
    askOf(
      [...missing].flatMap(([service, left]) => (present.has(service) ? [] : left)),
      (some) => `max_over_time(timestamp(${some})[${recent}:${step}s]) unless ${some}`,
    ),
    // When each was last up, or 0 if it never was.
    askOf(
      [...present.values()].flat().filter(({ value }) => value === 0),
      (some) =>
        `(max_over_time(timestamp(${some} == 1)[${to - from + step}s:${step}s]) and ${some} == 0) or ${some} == 0`,
    ),
  ]);
  const services = [...new Set([...present.keys(), ...gone.keys()])];
  const keyOf = (target: Target) => seriesKey(metric, target);
  const signs = services.flatMap((service): Found[] => {
    const [all = [], left = [], failing, flapping] = [present, gone, down, drops].map((found) => found.get(service));
    const trouble = failing
      ? outage(scope, gauge, failing, all)
      : flapping
        ? flaps(flapping)
        : all.length === 0 && !scope.reader.isIncomplete && departure(gauge, left);
    const [first] = failing ?? flapping ?? left;
    if (!trouble || !first) return [];
    const role = metric === "up" ? roleOf(first.labels) : "service";
    const match = matchersFor(rowsOf([...all, ...left]), everyRow, [], "exactly");
    const measured = failing && { series: [...new Set(failing.map(keyOf))], level: failing.length };
    const shared = isOfSharedServer(metric) || undefined;
    const about = { service, namespace: first.namespace, gauge, match, shared, measured };
    if (role !== "reporter") return [{ kind: role === "machine" ? "node" : "down", ...about, ...trouble }];
    const says = { en: `its exporter is unwell: ${trouble.says.en}`, zh: `其 exporter 异常：${trouble.says.zh}` };
    return [{ kind: "down", ...about, ...trouble, says, strength: UNUSUAL }];
  });
  const levels = [...present].flatMap(([service, all]) =>
    all.map((target): Present => [keyOf(target), down.get(service)?.length ?? 0]),
  );
  // What a probe or an exporter asks is a service, whatever its job is called.
  const notServices = new Set(metric === "up" ? notServicesAmong(scope, targets) : []);
  return { services, notServices, levels, total: sum([...present.values()].map((targets) => targets.length)), signs };
}

async function ask(scope: Scope, query: string): Promise<Map<string, Target[]>> {
  const targets = (await scope.reader.instant(query)).flatMap((sample) => {
    const place = placeOf(scope, sample.labels);
    return place && (!scope.service || place.service === scope.service) ? [{ ...sample, ...place }] : [];
  });
  return grouped(targets, ({ service }) => service);
}

function outage({ window: { step, to } }: Scope, { things, strength }: Gauge, failing: Target[], all: Target[]) {
  const lastUps = valuesOf(failing).filter((time) => time > 0);
  const isNew = lastUps.length > 0;
  const [names, total] = [describeSome(failing), all.length];
  const [en, zh] = isNew ? ["", ""] : [", and not up at any time looked at", "，且在所查时段内从未正常"];
  return {
    instance: soleInstance(failing),
    confinedTo: confinedPlaces(failing, all),
    strength: isNew ? strength * (0.7 + (0.3 * failing.length) / total) : DOUBTFUL,
    since: isNew ? timeOf(Math.min(to, Math.min(...lastUps) + step)) : undefined,
    says: {
      en: `${failing.length} of ${total} ${things.en} down (${names})${en}`,
      zh: `${total} 个${things.zh}中有 ${failing.length} 个不可用（${names}）${zh}`,
    },
  };
}

function flaps(flapping: Target[]) {
  const [names, drops] = [describeSome(flapping), sum(valuesOf(flapping))];
  return {
    instance: soleInstance(flapping),
    strength: 0.6,
    says: { en: `up now, but went down ${drops} times (${names})`, zh: `当前正常，但曾中断 ${drops} 次（${names}）` },
  };
}

const departure = ({ things }: Gauge, seen: Target[]) => ({
  strength: DOUBTFUL,
  since: timeOf(Math.floor(Math.max(...valuesOf(seen)))),
  says: { en: `all its ${things.en} are gone from Prometheus`, zh: `其所有${things.zh}已从 Prometheus 中消失` },
});

async function chartFor({ reader, window }: Scope, { metric, things }: Gauge, service: string, match: string) {
  const lines = await reader.aside().range(`sum(${metric}{${match}})`, window);
  const title = { en: `${service}: ${things.en} that are up`, zh: `${service}：正常的${things.zh}数` };
  const labelled = lines.map((line) => ({ ...line, label: service }));
  return chartOf(title, "number", labelled);
}

const rowsOf = (samples: Sample[]) => samples.map(({ labels }) => labels);
const valuesOf = (samples: Sample[]): number[] => samples.map(({ value }) => value);

const soleInstance = ([first, second]: Target[]) => (second ? undefined : first?.instance);
