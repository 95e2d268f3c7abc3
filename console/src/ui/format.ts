import { locale, t } from "../preferences.ts";

const UNITS = [
  { ms: 86_400_000, name: "day", en: "d", zh: "天" },
  { ms: 3_600_000, name: "hour", en: "h", zh: "小时" },
  { ms: 60_000, name: "minute", en: "m", zh: "分" },
  { ms: 1000, name: "second", en: "s", zh: "秒" },
] as const;

/** Its two largest units: "2h 5m". */
export function duration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  if (ms < 10_000) return `${(ms / 1000).toFixed(1)}${t("s", " 秒")}`;
  const first = UNITS.findIndex((unit) => ms >= unit.ms);
  return UNITS.slice(first, first + 2)
    .map((unit, at) => ({ unit, amount: Math.floor((ms % (at ? (UNITS[first]?.ms ?? 1) : Infinity)) / unit.ms) }))
    .flatMap(({ unit, amount }) => (amount > 0 ? t(`${amount}${unit.en}`, `${amount} ${unit.zh}`) : []))
    .join(" ");
}

export function relative(at: string, now: number): string {
  const ahead = Date.parse(at) - now;
  const unit = UNITS.slice(0, -1).find(({ ms }) => Math.abs(ahead) >= ms);
  if (!unit) return ahead > 5000 ? t("in a moment", "即将") : t("just now", "刚刚");
  return new Intl.RelativeTimeFormat(locale(), { style: "short" }).format(Math.round(ahead / unit.ms), unit.name);
}

export const dateTime = (at: string, timeZone?: string): string =>
  new Date(at).toLocaleString(locale(), { dateStyle: "medium", timeStyle: "short", hourCycle: "h23", timeZone });

export const timeOfDay = (at: string): string => new Date(at).toLocaleTimeString(locale(), { hourCycle: "h23" });

export const count = (amount: number): string =>
  amount.toLocaleString(locale(), amount >= 10_000 ? { notation: "compact", maximumFractionDigits: 1 } : {});

export const dollars = (amount: number): string => `$${amount.toFixed(amount > 0 && amount < 0.1 ? 4 : 2)}`;

/** An estimate must not pass for what the vendor charged. */
export const spentDollars = (amount: number, estimated = false): string => (estimated ? "≈ " : "") + dollars(amount);
