import type { Translate } from "../../core/util/language.ts";
import { byTone, type Concern, type Outcome, type Row, type Sheet, TONES, type Tone } from "./sheet.ts";
import { notSeenNow } from "./words.ts";

/** The sheet with what differs from the last one. Concerns are compared by key and tone, so drift is no difference. */
export function compared(sheet: Sheet, last: Sheet | undefined, t: Translate): { sheet: Sheet; changed: boolean } {
  const title = t("Since the last report", "与上次报告相比");
  if (!last) {
    const note = t("This is the first report.", "这是第一份报告。");
    return {
      sheet: { ...sheet, sections: [...sheet.sections, { title, rows: [], note }] },
      changed: sheet.concerns.length > 0 || Boolean(sheet.eventful || sheet.digest),
    };
  }
  const { outcomes = {} } = sheet;
  const before = new Map(last.concerns.map(({ key, tone }) => [key, tone]));
  const present = byTone(sheet.concerns).flatMap((concern) => {
    const was = before.get(concern.key);
    return was === concern.tone ? [] : { ...concern, value: changeOf(was, concern.tone, outcomes[concern.key], t) };
  });
  const keys = new Set(sheet.concerns.map(({ key }) => key));
  const gone = last.concerns.filter(({ key }) => !keys.has(key)).map((old) => endOf(old, outcomes[old.key], t));
  const rows: Row[] = [...present, ...gone].map((row) => ({ ...row, share: undefined }));
  if (sheet.digest !== last.digest) rows.push({ title: t("Results", "检查结果"), value: t("changed", "有变化") });

  const counts = [...new Set(rows.map(({ value }) => value))].map((value) => {
    const count = rows.filter((row) => row.value === value).length;
    return t(`${count} ${value}`, `${value} ${count} 项`);
  });
  const news = rows.length > 0 ? t(`${title}: ${counts.join(", ")}.`, `${title}：${counts.join("，")}。`) : undefined;
  const note = news ? undefined : t("Nothing is new, worse, better or cleared.", "没有新增、恶化、好转或消除的问题。");
  return {
    sheet: { ...sheet, news, sections: [...sheet.sections, { title, rows, note }] },
    changed: rows.length > 0 || Boolean(sheet.eventful),
  };
}

function changeOf(was: Tone | undefined, is: Tone, outcome: Outcome | undefined, t: Translate): string {
  if (!was) return t("new", "新增");
  if (was === "unknown") return t("seen again", "再次测得");
  if (is === "unknown") return notSeenNow(t);
  if (TONES.indexOf(is) < TONES.indexOf(was)) return t("worse", "恶化");
  if (outcome === "unseen") return notSeenNow(t);
  return outcome === "recovered" ? t("better", "好转") : t("not over", "尚未结束");
}

/** To have left the report is not to be over. */
function endOf({ title, detail, value }: Concern, outcome: Outcome | undefined, t: Translate): Row {
  const was = { title, detail: value === notSeenNow(t) ? detail : detail && t(`Was: ${detail}`, `此前：${detail}`) };
  if (outcome === "recovered") return { ...was, tone: "ok", value: t("cleared", "已消除") };
  if (outcome === "resolved") return { ...was, tone: "ok", value: t("resolved", "已解决") };
  return { ...was, tone: "info", value: t("no longer listed", "不再列出") };
}
