import type { Translate } from "../../../core/util/language.ts";
import type { Row, Section } from "../sheet.ts";
import { andMore, sentences } from "../words.ts";

const MOST_ROWS = 20;

/** A section with its first rows, and a count of the rest. `total` counts those that were left out earlier too. */
export function cutSection(section: Section, t: Translate, { most = MOST_ROWS, total = section.rows.length } = {}) {
  const rows = section.rows.slice(0, most);
  const rest = andMore(total - rows.length, t);
  return {
    ...section,
    rows,
    note: sentences([rest && section.note ? rest + t(".", "。") : rest, section.note], t) || undefined,
  };
}

export const listSection = (title: string, rows: Row[], total: number, t: Translate): Section =>
  cutSection({ title, rows, note: total === 0 ? t("None.", "无。") : undefined }, t, { most: rows.length, total });

/** For the faults of the last report that nothing measures now. */
export const unseenSections = (rows: Row[], t: Translate): Section[] =>
  rows.length > 0 ? [cutSection({ title: t("No longer measured", "已无法测量"), rows }, t)] : [];
