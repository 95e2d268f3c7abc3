import type { PlannedCall } from "../../../core/checks/batches.ts";
import { type Clock, DAY_MS } from "../../../core/util/clock.ts";
import { english, type Translate } from "../../../core/util/language.ts";
import { clip } from "../../../core/util/text.ts";
import { commonCause, readingsOf } from "../../diagnosis/findings/findings.ts";
import { likeliestCause } from "../../diagnosis/findings/words.ts";
import type { InspectionConfig } from "../../inspection/config.ts";
import { HEALTH_CHECKS, ROLL_CALL } from "../../inspection/fleet.ts";
import { isLookBack, lookBack, signsWithLasting } from "../../inspection/lasting.ts";
import { FORECAST } from "../../inspection/shortages.ts";
import { worstFirst } from "../../sources/toolkit/listing.ts";
import type { ReportsConfig } from "../config.ts";
import { collect, coverageOf, isOf, outlooksOf } from "../coverage.ts";
import { follow } from "../following.ts";
import {
  byTone,
  type Fault,
  isWrong,
  type Material,
  type ReportKind,
  type Sheet,
  withoutForeign,
  worstTone,
} from "../sheet.ts";
import { firstOf, lineOf, sentences } from "../words.ts";
import {
  changeRow,
  changesOf,
  incidentRow,
  incidentsOf,
  resolvedSince,
  servicesWithLiveIncidents,
} from "./happenings.ts";
import { certificatesSection, disksSection, objectivesSection, targetsSection } from "./health-sections.ts";
import { listSection } from "./sections.ts";
import { type Census, censusOf, servicesAndHosts } from "./services.ts";
import { shortageRow, shortagesIn } from "./shortages.ts";
import { chartsOf, distinct, faultsOf } from "./signs.ts";
import { HOST_TOOLS, hostName, isOfHost, usageRows } from "./usage.ts";

const MOST_NAMED = 3;

/** Those of `fleet_health`, made one by one so that each has its own evidence and runs on the worker that can reach it. */
const CHECKS: PlannedCall[] = [
  ...[...HEALTH_CHECKS, "capacity_utilisation", ...HOST_TOOLS].map((tool) => ({ tool, args: {} })),
  FORECAST,
  { tool: ROLL_CALL.name, args: ROLL_CALL.args },
];

export function healthReport(config: ReportsConfig, clock: Clock): ReportKind {
  return {
    firstPeriodMs: DAY_MS,
    checks: (from) => [...CHECKS, ...lookBack(clock.now(), from)],
    async gather(material) {
      const { db, checks, from, to, timeZone } = material;
      const [incidents, changes, withIncidents, resolved] = await Promise.all([
        incidentsOf(db, material),
        changesOf(db, material),
        servicesWithLiveIncidents(db, material),
        resolvedSince(db, material.last?.(english)),
      ]);
      const ofServices = checks.filter((check) => !isOf(check, "check_slo"));
      const present = checks.filter((check) => !isLookBack(check));
      const signs = worstFirst(
        withoutForeign(
          material,
          signsWithLasting(
            ofServices.filter((check) => present.includes(check)),
            ofServices.filter((check) => !present.includes(check)),
          ),
        ),
      );
      const census = censusOf(present, Object.keys(config.services), material.foreign);
      for (const service of withIncidents) census.unlisted.add(service);
      const ofSlos = withoutForeign(
        material,
        collect(checks, ({ objectives }) => objectives),
      );
      const slos = withoutForeign(material, Object.values(config.slos)).length;
      const isQuiet = material.only && signs.length === 0;
      const cause = isQuiet ? undefined : await commonCause(readingsOf(ofServices), config.services);
      const sources = outlooksOf(config, clock, CHECKS);

      return (t): Sheet => {
        const coverage = coverageOf(checks, [...sources, ...otherOutlooks(config, checks, t)], t);
        const objectives = objectivesSection(material, t);
        const ending = withoutForeign(material, shortagesIn(checks))
          .map((shortage) => shortageRow(shortage, material, t))
          .filter(({ tone }) => isWrong(tone));
        const tight = [
          ...ending,
          ...withoutForeign(material, usageRows(checks, t)).filter(({ tone }) => isWrong(tone)),
        ];
        const found = [
          ...faultsOf(signs, timeZone, t).map((fault) => ({ ...fault, isOfNoService: isNoService(fault, census) })),
          ...tight.map((fault) => asOfItsOwner(fault, census, t)),
          ...objectives.rows.filter(({ tone }) => isWrong(tone) && tone !== "unknown"),
        ];
        const { faults, followed, outcomes } = follow(found, material, t, present);
        const incidentRows = incidents.listed.map((incident) => incidentRow(incident, material, t));
        const changeRows = changes.listed.map((change) => changeRow(change, timeZone, t));
        const troubles = [...faults, ...incidentRows.filter(({ tone }) => isWrong(tone))];
        const unmeasuredSlos = objectives.rows.filter(({ tone }) => tone === "unknown");
        const concerns = distinct([...coverage.gaps, ...troubles, ...unmeasuredSlos]);
        const isBlind = coverage.gaps.length > 0;
        const { services, hosts } = servicesAndHosts(troubles, census, isBlind, t);
        const sight = { isBlind, isPartial: coverage.isPartial, ...services };
        const host = usageRows(checks.filter(isOfHost), t).filter(({ kind }) => kind !== "disk");
        const met = ofSlos.filter(({ standing }) => standing && standing.budgetLeft > 0).length;
        const healthy = isBlind ? t("unknown", "未知") : `${services.well}/${services.total}`;
        return {
          title: t("Health report", "健康报告"),
          tone: worstTone([
            ...concerns,
            { tone: services.total > 0 && services.well === services.total ? "ok" : "info" },
          ]),
          verdict: sentences(
            [verdictOf([...troubles, ...unmeasuredSlos], sight, t), cause && likeliestCause(cause, t), coverage.caveat],
            t,
          ),
          period: { from: from.toISOString(), to: to.toISOString() },
          figures: [
            ...(services.total > 0 ? [{ label: t("Healthy services", "健康服务"), value: healthy }] : []),
            ...(objectives.rows.length > 0 ? [{ label: t("SLOs met", "SLO 达标"), value: `${met}/${slos}` }] : []),
            { label: t("Incidents", "故障"), value: String(incidents.total) },
            { label: t("Changes", "变更"), value: String(changes.total) },
          ],
          ...{ concerns, followed, outcomes: { ...outcomes, ...coverage.outcomes, ...resolved } },
          unlisted: [...census.unlisted].filter((name) => !troubles.some(({ service }) => service === name)).length,
          eventful: incidents.listed.some(({ openedAt }) => openedAt >= from && openedAt < to),
          sections: [
            { ...services.section, charts: chartsOf(signs) },
            ...(hosts.total > 0 ? [hosts.section] : []),
            objectives,
            targetsSection(material, faults, t),
            disksSection(material, ending, t),
            certificatesSection(material, t),
            listSection(t("Incidents", "故障"), incidentRows, incidents.total, t),
            listSection(t("Changes", "变更"), changeRows, changes.total, t),
            ...(host.length > 0 ? [{ title: hostName(t), rows: host }] : []),
            ...coverage.sections,
          ],
        };
      };
    },
  };
}

const isNoService = ({ service = "", kind }: Fault, { services, examined }: Census): boolean =>
  !services.has(service) && (examined.has(service) || kind === "node");

/** A disk that is full, that is filling and that will run out is one concern, and its host's. */
function asOfItsOwner(fault: Fault, { services }: Census, t: Translate): Fault {
  const { service, kind } = fault;
  if (!service) return fault;
  const line = lineOf(fault, t);
  const detail = line.startsWith(`${service} `) ? line.slice(service.length + 1) : line;
  const row = { key: `${kind} ${service}`, title: service, value: undefined, detail };
  return { ...fault, ...row, isOfNoService: !services.has(service) };
}

/** What is checked besides the sources. An agent may well be denied the host's tools, so those are not missed. */
const otherOutlooks = ({ slos, probes }: InspectionConfig, checks: Material["checks"], t: Translate) => [
  ...(Object.keys(slos).length > 0 ? [{ name: "SLO", tools: ["check_slo"] }] : []),
  ...(checks.some((check) => isOf(check, "probe")) || Object.keys(probes.targets).length > 0
    ? [{ name: t("Probes", "探测"), tools: ["probe"] }]
    : []),
  ...(checks.some(isOfHost) ? [{ name: hostName(t), tools: HOST_TOOLS }] : []),
];

function verdictOf(
  faults: Fault[],
  sight: { isBlind: boolean; isPartial: boolean; total: number; unmeasured: string[] },
  t: Translate,
): string {
  const { isBlind, isPartial, total, unmeasured } = sight;
  const tone = worstTone(faults);
  const worst = byTone(faults).flatMap((fault) => (fault.tone === tone ? clip(fault.service ?? fault.title, 40) : []));
  const names = firstOf([...new Set(worst)], MOST_NAMED, t);
  if (tone === "critical") return t(`Unhealthy: ${names}.`, `存在异常：${names}。`);
  if (tone === "warning") return t(`Needs attention: ${names}.`, `需要关注：${names}。`);
  if (tone === "unknown")
    return t(`Health is unknown: could not measure ${names}.`, `健康状况未知：未能测量 ${names}。`);
  if (isBlind) return t("Health is unknown.", "健康状况未知。");
  if (total === unmeasured.length)
    return t("Nothing is known to be wrong, but no service was measured.", "未发现问题，但没有测量到任何服务。");
  const unseen = firstOf(unmeasured, MOST_NAMED, t);
  if (unseen) return t(`No fault found, but nothing measures ${unseen}.`, `未发现问题，但未能测量 ${unseen}。`);
  return isPartial
    ? t("No fault found, but some checks saw only a part.", "未发现问题，但部分检查的数据不完整。")
    : t("All is well.", "一切正常。");
}
