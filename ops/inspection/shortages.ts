import type { Shortage, Sign, Usage } from "../../core/tools/signs.ts";
import { DAY_MS, formatDuration, SECOND_MS } from "../../core/util/clock.ts";
import { CLEARLY_WRONG, UNUSUAL } from "../diagnosis/signals/strength.ts";
import { percent } from "../sources/toolkit/listing.ts";

const URGENT_DAYS = 7;
export const SOON_DAYS = 30;
const [ROOMY, TIGHT, FULL] = [0.8, 0.9, 0.97];

/** Every verdict on what runs out comes from this one check, so that no two disagree. It sees a weekly clean-up twice. */
export const FORECAST = { tool: "capacity_forecast", args: { range: "15d" } };

export const secondsLeft = ({ trend }: Shortage): number => trend?.seconds ?? 0;

export function urgencyOf(shortage: Shortage): "critical" | "warning" | "info" {
  const days = (secondsLeft(shortage) * SECOND_MS) / DAY_MS;
  return days <= URGENT_DAYS ? "critical" : days <= SOON_DAYS ? "warning" : "info";
}

/** CPU is never in trouble by this, since one busy moment says little. */
export function fullnessOf({ kind, share }: Usage): "critical" | "warning" | "info" | "ok" {
  if (kind === "cpu") return "info";
  return share >= FULL ? "critical" : share >= TIGHT ? "warning" : share >= ROOMY ? "info" : "ok";
}

function signOf({ kind, place, service = place, resource }: Usage, tone: string, en: string, zh: string): Sign[] {
  const strength = { critical: CLEARLY_WRONG, warning: UNUSUAL }[tone];
  const says = { en: `${place} (${resource.en}) ${en}`, zh: `${place}（${resource.zh}）${zh}` };
  return strength ? [{ kind, service, says, strength }] : [];
}

/** None for one that has room. */
export function signOfUsage(usage: Usage): Sign[] {
  const used = percent(usage.share, 2);
  return signOf(usage, fullnessOf(usage), `is ${used} full`, `已用 ${used}`);
}

/** None for one that is not soon. */
export function signOfShortage(shortage: Shortage): Sign[] {
  const left = formatDuration(secondsLeft(shortage) * SECOND_MS);
  return shortage.trend
    ? signOf(shortage, urgencyOf(shortage), `runs out in about ${left}`, `约 ${left} 后耗尽`)
    : signOf(shortage, urgencyOf(shortage), "has run out", "已耗尽");
}
