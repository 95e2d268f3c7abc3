import type { Checked } from "../../../core/checks/batches.ts";
import type { Translate } from "../../../core/util/language.ts";
import { expirySign } from "../../sources/toolkit/expiry.ts";
import { percent } from "../../sources/toolkit/listing.ts";
import { collect, couldNotCheck, isOf, noteOn } from "../coverage.ts";
import {
  byTone,
  type Fault,
  isWrong,
  type Material,
  type Row,
  type Section,
  withoutForeign,
  worstTone,
} from "../sheet.ts";
import { day, said, span } from "../words.ts";
import { cutSection } from "./sections.ts";
import { toneOf } from "./signs.ts";
import { usageCount, usageRows } from "./usage.ts";

const MOST_DISKS = 6;
const MOST_SOUND_CERTIFICATES = 3;

const madeBy = (checks: Checked[], ...tools: string[]) =>
  checks.filter((check) => tools.some((tool) => isOf(check, tool)));

export function objectivesSection(material: Material, t: Translate): Omit<Section, "rows"> & { rows: Fault[] } {
  const { checks } = material;
  const rows = collect(checks, ({ objectives }) => objectives).map(
    ({ id, service, standing, says, evidence }): Fault => {
      const row = { key: `slo ${id}`, title: `SLO ${id}`, service, evidence };
      const words = said(says, t)
        .slice(row.title.length)
        .replace(/^:? (is )?/, "");
      if (!standing) return { ...row, tone: "unknown", value: couldNotCheck(t), detail: words };
      const { strength, budgetLeft: share } = standing;
      const left = percent(share, 2);
      const value = share > 0 ? t(`${left} budget left`, `预算剩余 ${left}`) : t("budget spent", "预算已耗尽");
      const measured = { series: [row.key], level: strength };
      return { ...row, tone: toneOf(strength), value, share, measured, detail: words };
    },
  );
  const absent = t("None is set under [slos].", "[slos] 中未设置任何目标。");
  return {
    title: "SLO",
    rows: byTone(withoutForeign(material, rows)),
    note: noteOn(madeBy(checks, "check_slo"), { absent }, t),
  };
}

export function targetsSection({ checks }: Material, faults: Fault[], t: Translate): Section {
  const rows = byTone(faults.filter(({ kind }) => kind === "down" || kind === "node")).map(
    ({ title, tone, value, detail, evidence }) => ({ title, tone, value, detail, evidence }),
  );
  const words = {
    well: rows.length === 0 ? t("Every target and probe is up.", "所有抓取目标和探测均正常。") : undefined,
    absent: rows.length === 0 ? t("No target or probe is watched.", "没有可检查的抓取目标或探测。") : undefined,
  };
  const note = noteOn(madeBy(checks, "check_targets", "probe_http", "probe_tcp", "probe_dns"), words, t);
  return { title: t("Down targets", "不可用的目标"), rows, note };
}

/** One that is soon full is not shown as well, however much room it has today. */
export function disksSection({ checks }: Material, ending: Fault[], t: Translate): Section {
  const endingOf = new Map(ending.map((row) => [row.key, row]));
  const disks = usageRows(checks, t)
    .filter(({ kind }) => kind === "disk")
    .map((disk) => {
      const end = endingOf.get(disk.key);
      return end ? { ...disk, tone: worstTone([disk, end]), detail: `${disk.detail} · ${end.value}` } : disk;
    });
  const rows = disks.filter(({ tone }, rank) => rank < MOST_DISKS || isWrong(tone));
  const note = noteOn(madeBy(checks, "capacity_utilisation", "host_disk"), {}, t);
  return cutSection({ title: t("Fullest disks", "最满的磁盘"), rows, note }, t, {
    total: usageCount(checks, ["disk"]),
  });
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
  const section = { title: t("Expiring certificates", "即将过期的证书"), rows: [...byTone(ending), ...sound], note };
  return cutSection(section, t, { total: dated.length + probed.length });
}
