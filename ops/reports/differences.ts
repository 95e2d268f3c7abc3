import type { Translate } from "../../core/language.ts";
import { byTone, type Row, type Sheet, TONES } from "./sheet.ts";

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
  const before = new Map(last.concerns.map(({ key, tone }) => [key, TONES.indexOf(tone)]));
  const present = byTone(sheet.concerns).flatMap((concern) => {
    const [was, is] = [before.get(concern.key), TONES.indexOf(concern.tone)];
    if (was === is) return [];
    const value = was === undefined ? t("new", "新增") : is < was ? t("worse", "恶化") : t("better", "好转");
    return { ...concern, value };
  });
  // With a source out of reach, a fault that has left the report may well be there still.
  const isBlind = sheet.concerns.some(({ tone }) => tone === "unknown");
  const gone = last.concerns
    .filter(({ key }) => !sheet.concerns.some((concern) => concern.key === key))
    .map(({ title, detail, tone }): Row => {
      const was = { title, detail: detail && t(`Was: ${detail}`, `此前：${detail}`) };
      return isBlind && tone !== "unknown"
        ? { ...was, tone: "unknown", value: t("not seen now", "本次未见") }
        : { ...was, tone: "ok", value: t("cleared", "已消除") };
    });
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
