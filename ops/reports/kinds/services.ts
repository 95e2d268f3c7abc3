import type { Checked } from "../../../core/checks/batches.ts";
import { grouped } from "../../../core/util/collections.ts";
import type { Translate } from "../../../core/util/language.ts";
import { readingOf } from "../../inspection/lasting.ts";
import { byTone, type Fault, type Row, type Section, worstTone } from "../sheet.ts";
import { andMore, firstOf, lineOf, notSeenNow } from "../words.ts";

const MOST_NAMED = 100;
const MOST_FAULTS = 8;
/** As many as a reading holds. */
const MOST_SIGNS = 20;

export type Census = ReturnType<typeof censusOf>;

/** Whom the checks measured, and how far. `known` are the services of the catalogue. */
export function censusOf(checks: Checked[], known: string[], foreign: string[] = []) {
  const ours = (names: string[]) => new Set(names.filter((name) => !foreign.includes(name)));
  const readings = checks.map(readingOf);
  // A sound certificate says nothing of the service behind it.
  const telling = readings.filter(({ examined }) => examined?.kinds.some((kind) => kind !== "certificate"));
  const examined = ours(telling.flatMap(({ examined }) => examined?.services ?? []));
  const services = telling.flatMap(({ examined, notServices }) => {
    const others = new Set(notServices);
    return examined?.services.filter((name) => !others.has(name)) ?? [];
  });
  const unsettled = readings.flatMap(({ unsettled = [], unlisted, signs = [], examined }) =>
    !unlisted && signs.length >= MOST_SIGNS ? (examined?.services ?? []) : unsettled,
  );
  return {
    examined,
    services: ours([...known, ...services]),
    /** With a sign that its check had no room to tell. */
    unlisted: ours(readings.flatMap(({ unlisted = [] }) => unlisted)),
    unsettled: new Set(unsettled),
  };
}

/** Everything in trouble has a row. The rest is healthy only if it was examined, and every source could be read. */
export function servicesAndHosts(faults: Fault[], census: Census, isBlind: boolean, t: Translate) {
  const owned = byTone(faults).filter(({ service }) => service);
  const troubled = grouped(owned, ({ service = "" }) => service);
  const isService = (name: string) =>
    census.services.has(name) || (troubled.get(name)?.some(({ isOfNoService }) => !isOfNoService) ?? false);
  const all = [...new Set([...troubled.keys(), ...census.examined, ...census.services, ...census.unlisted])];

  function tell(title: string, names: string[]) {
    const stateOf = (name: string) => {
      if (census.unlisted.has(name)) return "unlisted";
      if (!census.examined.has(name)) return "unmeasured";
      return isBlind || census.unsettled.has(name) ? "unsettled" : "well";
    };
    const rest = grouped(names.filter((name) => !troubled.has(name)).sort(), stateOf);
    const group = (state: ReturnType<typeof stateOf>, title: string, tone: Row["tone"]): Row[] => {
      const some = rest.get(state);
      return some ? [{ title, tone, value: String(some.length), detail: firstOf(some, MOST_NAMED, t) }] : [];
    };
    const rows = [
      ...names.flatMap((name) => rowOf(name, troubled.get(name) ?? [], t)),
      ...group("unlisted", t("More with a fault", "其他存在问题的"), "warning"),
      ...group("unmeasured", t("Not measured", "未测量"), "unknown"),
      ...group("unsettled", t("No fault seen in the part that was read", "已读取的部分未见异常"), "info"),
      ...group("well", t("Healthy", "健康"), "ok"),
    ];
    const section: Section = { title, rows };
    return {
      section,
      well: rest.get("well")?.length ?? 0,
      total: names.length,
      unmeasured: rest.get("unmeasured") ?? [],
    };
  }
  const services = tell(t("Services", "服务"), all.filter(isService));
  if (services.total === 0) services.section.note = t("No service was measured.", "没有测量到任何服务。");
  const others = all.filter((name) => !isService(name));
  return { services, hosts: tell(t("Hosts and scrape jobs", "主机与抓取任务"), others) };
}

function rowOf(name: string, faults: Fault[], t: Translate): Row[] {
  if (faults.length === 0) return [];
  const tone = worstTone(faults);
  const lines = new Set(faults.map((fault) => (fault.title === name ? (fault.detail ?? "") : lineOf(fault, t))));
  const detail = [...[...lines].slice(0, MOST_FAULTS), andMore(lines.size - MOST_FAULTS, t)].filter(Boolean).join("\n");
  const state = tone === "critical" ? t("unhealthy", "异常") : t("needs attention", "需关注");
  const { evidence } = faults.find((fault) => fault.evidence) ?? {};
  return [{ title: name, tone, value: tone === "unknown" ? notSeenNow(t) : state, detail, evidence }];
}
