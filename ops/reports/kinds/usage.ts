import type { Checked } from "../../../core/checks/batches.ts";
import type { Translate } from "../../../core/language.ts";
import type { Usage } from "../../../core/signs.ts";
import { percent } from "../../inspection/listing.ts";
import { collect } from "../coverage.ts";
import type { Concern, Tone } from "../sheet.ts";
import { said } from "../words.ts";

const [ROOMY, TIGHT, FULL] = [0.8, 0.9, 0.97];

export const HOST_TOOLS = ["host_cpu", "host_memory", "host_disk"];

export const isOfHost = ({ tool }: Checked): boolean => HOST_TOOLS.includes(tool);

export const hostName = (t: Translate): string => t("Dutyroom's host", "值班室所在主机");

export const keyOf = ({ place, resource }: Usage): string => `${resource.en} ${place}`;

const toneOf = (share: number): Tone =>
  share >= FULL ? "critical" : share >= TIGHT ? "warning" : share >= ROOMY ? "info" : "ok";

/** Fullest first. CPU is never in trouble here, since one busy moment says little. */
export function usageRows(checks: Checked[], t: Translate): (Concern & Pick<Usage, "kind">)[] {
  return collect(checks, ({ usage }) => usage)
    .sort((a, b) => b.share - a.share)
    .map((usage) => {
      const { place, resource, kind, share, peak, evidence } = usage;
      const tone = kind === "cpu" ? "info" : toneOf(share);
      const atPeak =
        peak !== undefined && peak - share >= 0.01 && t(`, ${percent(peak, 2)} at peak`, `，峰值 ${percent(peak, 2)}`);
      return {
        ...{ key: keyOf(usage), title: place, value: `${Math.round(100 * share)}%`, kind, tone, share, evidence },
        detail: `${said(resource, t)}${atPeak || ""}`,
      };
    });
}
