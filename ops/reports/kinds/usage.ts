import type { Checked } from "../../../core/checks/batches.ts";
import type { Usage } from "../../../core/tools/signs.ts";
import type { Translate } from "../../../core/util/language.ts";
import { sum } from "../../analysis/stats.ts";
import { readingOf } from "../../inspection/lasting.ts";
import { usageKey } from "../../inspection/recovery.ts";
import { fullnessOf } from "../../inspection/shortages.ts";
import { percent } from "../../sources/toolkit/listing.ts";
import { collect } from "../coverage.ts";
import type { Fault } from "../sheet.ts";
import { said } from "../words.ts";

export const HOST_TOOLS = ["host_cpu", "host_memory", "host_disk"];

export const isOfHost = ({ tool }: Checked): boolean => HOST_TOOLS.includes(tool);

export const hostName = (t: Translate): string => t("Dutyroom's host", "值班室所在主机");

/** How many were measured, be they among the rows or not. */
export const usageCount = (checks: Checked[], kinds: Usage["kind"][]): number =>
  sum(
    checks
      .map(readingOf)
      .flatMap(({ usage = [], usageCounts }) =>
        kinds.map((kind) => usageCounts?.[kind] ?? usage.filter((one) => one.kind === kind).length),
      ),
  );

/** Fullest first. */
export function usageRows(checks: Checked[], t: Translate): Fault[] {
  return collect(checks, ({ usage }) => usage)
    .sort((a, b) => b.share - a.share)
    .map((usage) => {
      const { place, service, resource, kind, share, peak, evidence } = usage;
      const tone = fullnessOf(usage);
      const atPeak =
        peak !== undefined && peak - share >= 0.01 && t(`, ${percent(peak, 2)} at peak`, `，峰值 ${percent(peak, 2)}`);
      return {
        ...{ key: usageKey(usage), title: place, value: `${Math.round(100 * share)}%`, kind, tone, share, evidence },
        ...{ service, measured: { series: [usageKey(usage)], level: share } },
        detail: `${said(resource, t)}${atPeak || ""}`,
      };
    });
}
