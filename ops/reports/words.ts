import type { Phrase } from "../../core/tools/signs.ts";
import { formatDuration, formatTime } from "../../core/util/clock.ts";
import type { Translate } from "../../core/util/language.ts";
import type { Row, Tone } from "./sheet.ts";

export const MARKS: Record<Tone, string> = { critical: "🔴", warning: "🟠", unknown: "❓", info: "🔹", ok: "🟢" };

const UNITS: Record<string, string> = { d: "天", h: "小时", m: "分钟", s: "秒", ms: "毫秒" };

export const said = ({ en, zh }: Phrase, t: Translate): string => t(en, zh);

const listed = (items: string[], t: Translate): string => items.join(t(", ", "、"));

export function span(ms: number, t: Translate): string {
  const english = formatDuration(Math.max(ms, 1000));
  return t(
    english,
    english.replace(/[a-z]+/g, (unit) => ` ${UNITS[unit]}`),
  );
}

/** "03-01 09:30", for a page that names its zone once. */
export const moment = (time: Date | string, timeZone: string): string =>
  formatTime(new Date(time), timeZone).slice(5, 16);

export const sinceWhen = (since: string | undefined, timeZone: string, t: Translate): string =>
  since ? t(`, since ${moment(since, timeZone)}`, `，始于 ${moment(since, timeZone)}`) : "";

export const day = (time: Date | string, timeZone: string): string => formatTime(new Date(time), timeZone).slice(0, 10);

export const lineOf = ({ title, value, detail }: Row, t: Translate): string =>
  [title, [value, detail].filter(Boolean).join(" · ")].filter(Boolean).join(t(": ", "："));

export const andMore = (count: number, t: Translate): string | undefined =>
  count > 0 ? t(`and ${count} more`, `另有 ${count} 项`) : undefined;

/** "a, b, c and 4 more". */
export function firstOf(items: string[], most: number, t: Translate, total = items.length): string {
  const rest = total - Math.min(most, items.length);
  return listed(items.slice(0, most), t) + (rest > 0 ? t(` and ${rest} more`, ` 等 ${total} 项`) : "");
}

export const notSeenNow = (t: Translate): string => t("not seen now", "本次未见");

export const lateNotice = (t: Translate): string =>
  t("Late: Dutyroom was not running when this was due.", "补发：到期时值班室未在运行。");

export function noModelNotice(reason: Phrase, t: Translate): string {
  const clause = said(reason, t).replace(/[.。]$/, "");
  return t(`No model was used: ${clause}.`, `未使用模型：${clause}。`);
}

export const sentences = (all: (string | false | undefined)[], t: Translate): string =>
  all.filter(Boolean).join(t(" ", ""));

export const titlesOf = (rows: Row[]): string[] => rows.map(({ title }) => title);
