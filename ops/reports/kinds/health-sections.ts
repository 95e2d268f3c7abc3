import type { Checked } from "../../../core/checks/batches.ts";
import type { Translate } from "../../../core/language.ts";
import { clip } from "../../../core/text.ts";
import { expirySign } from "../../inspection/expiry.ts";
import { percent } from "../../inspection/listing.ts";
import { collect, couldNotCheck, isOf, noteOn } from "../coverage.ts";
import { byTone, type Concern, isWrong, type Material, type Row, type Section, worstTone } from "../sheet.ts";
import { day, listed, said, span } from "../words.ts";
import { describe, type Seen, toneOf } from "./signs.ts";
import { usageRows } from "./usage.ts";

const MOST_DISKS = 6;
const MOST_SOUND_CERTIFICATES = 3;

const madeBy = (checks: Checked[], ...tools: string[]) =>
  checks.filter((check) => tools.some((tool) => isOf(check, tool)));

/** Each service in trouble has a row. A service is well only if it was examined, and every source could be read. */
export function servicesSection(
  faults: (Concern & { service: string })[],
  { examined, known, isBlind }: { examined: Set<string>; known: string[]; isBlind: boolean },
  t: Translate,
) {
  const troubled = [...new Set(byTone(faults).map(({ service }) => service))];
  const rows = troubled.map((service): Row => {
    const own = byTone(faults.filter((fault) => fault.service === service));
    const tone = worstTone(own);
    const detail = own.map((fault) => (fault.title === service ? fault.detail : fault.title)).join("\n");
    const value = tone === "critical" ? t("unhealthy", "异常") : t("needs attention", "需关注");
    return { title: service, tone, value, detail, evidence: own.findLast(({ evidence }) => evidence)?.evidence };
  });
  const well = [...examined].filter((service) => !troubled.includes(service)).sort();
  const unseen = known.filter((service) => !examined.has(service) && !troubled.includes(service));
  const group = (names: string[], title: string, tone: Row["tone"]): Row[] =>
    names.length > 0 ? [{ title, tone, value: String(names.length), detail: clip(listed(names, t), 2000) }] : [];
  rows.push(
    ...group(unseen, t("Not measured", "未测量"), "unknown"),
    ...(isBlind
      ? group(well, t("No fault seen by the sources that answered", "已响应的数据源未见异常"), "info")
      : group(well, t("Healthy", "健康"), "ok")),
  );
  const note = rows.length === 0 ? t("No service was measured.", "没有测量到任何服务。") : undefined;
  const section: Section = { title: t("Services", "服务"), rows, note };
  return {
    section,
    troubled: troubled.length,
    well: well.length,
    total: troubled.length + well.length + unseen.length,
  };
}

export function objectivesSection({ checks }: Material, t: Translate): Omit<Section, "rows"> & { rows: Concern[] } {
  const rows = collect(checks, ({ objectives }) => objectives).map(({ id, standing, says, evidence }): Concern => {
    const row = { key: `slo ${id}`, title: `SLO ${id}`, evidence };
    const words = said(says, t)
      .slice(row.title.length)
      .replace(/^:? (is )?/, "");
    if (!standing) return { ...row, tone: "unknown", value: couldNotCheck(t), detail: words };
    const { strength, budgetLeft: share } = standing;
    const left = percent(share, 2);
    const value = share > 0 ? t(`${left} budget left`, `预算剩余 ${left}`) : t("budget spent", "预算已耗尽");
    return { ...row, tone: toneOf(strength), value, share, detail: words };
  });
  const absent = t("None is set under [slos].", "[slos] 中未设置任何目标。");
  return { title: "SLO", rows: byTone(rows), note: noteOn(madeBy(checks, "check_slo"), { absent }, t) };
}

export function targetsSection({ checks, timeZone }: Material, signs: Seen[], t: Translate): Section {
  const rows = signs
    .filter(({ kind }) => kind === "down")
    .map((sign) => ({
      ...{ title: sign.service, tone: toneOf(sign.strength), evidence: sign.evidence },
      detail: describe(sign, timeZone, t),
    }));
  const words = {
    well: rows.length === 0 ? t("Every target and probe is up.", "所有抓取目标和探测均正常。") : undefined,
    absent: rows.length === 0 ? t("No target or probe is watched.", "没有可检查的抓取目标或探测。") : undefined,
  };
  const note = noteOn(madeBy(checks, "check_targets", "probe_http", "probe_tcp", "probe_dns"), words, t);
  return { title: t("Down targets", "不可用的目标"), rows, note };
}

export function disksSection({ checks }: Material, t: Translate): Omit<Section, "rows"> & { rows: Concern[] } {
  const disks = usageRows(checks, t).filter(({ kind }) => kind === "disk");
  const rows = disks.filter(({ tone }, rank) => rank < MOST_DISKS || isWrong(tone));
  const note = noteOn(madeBy(checks, "capacity_utilisation", "host_disk"), {}, t);
  return { title: t("Fullest disks", "最满的磁盘"), rows, note };
}

export function certificatesSection({ checks, now, timeZone }: Material, t: Translate): Section {
  const dated = collect(checks, ({ certificates }) => certificates)
    .map((certificate) => ({ ...certificate, expiresAt: new Date(certificate.expiresAt) }))
    .sort((a, b) => a.expiresAt.getTime() - b.expiresAt.getTime())
    .map((certificate): Row => {
      const { service, instance, expiresAt, evidence } = certificate;
      const left = span(expiresAt.getTime() - now.getTime(), t);
      return {
        ...{ title: instance, tone: toneOf(expirySign(certificate, now)?.strength ?? 0), evidence },
        value: expiresAt > now ? t(`${left} left`, `剩余 ${left}`) : t("expired", "已过期"),
        detail: `${service} · ${day(expiresAt, timeZone)}`,
      };
    });
  const probed = collect(madeBy(checks, "probe_certificate"), ({ signs }) => signs).map(
    ({ service, strength, says, kind, evidence }): Row => ({
      ...{ title: service, detail: said(says, t), evidence },
      ...(kind === "certificate" ? { tone: toneOf(strength) } : { tone: "unknown", value: couldNotCheck(t) }),
    }),
  );
  const ending = [...dated, ...probed].filter(({ tone }) => tone !== "ok");
  const sound = dated.filter(({ tone }) => tone === "ok").slice(0, MOST_SOUND_CERTIFICATES);
  const words = {
    well: ending.length === 0 ? t("None expires soon.", "近期没有证书过期。") : undefined,
    absent: t("No certificate is watched.", "没有可检查的证书。"),
  };
  const note = noteOn(madeBy(checks, "check_certificates", "probe_certificate"), words, t);
  return { title: t("Expiring certificates", "即将过期的证书"), rows: [...byTone(ending), ...sound], note };
}
