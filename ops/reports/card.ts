import { inlineCode, link, literal } from "../../core/chat/markdown.ts";
import type { Message, Severity } from "../../core/chat/message.ts";
import type { Language, Translate } from "../../core/util/language.ts";
import { clip, oneLine, sliceWhole } from "../../core/util/text.ts";
import { byTone, type Row, type Sheet, type Tone } from "./sheet.ts";
import type { Report } from "./tables.ts";
import { andMore, day, lateNotice, lineOf, MARKS, noModelNotice, said } from "./words.ts";

const MOST_LINES = 5;
const LONGEST_LINE = 120;
const LONGEST_SUMMARY = 900;

const SEVERITIES: Record<Tone, Severity> = {
  critical: "critical",
  warning: "warning",
  unknown: "warning",
  info: "info",
  ok: "ok",
};

/** One screen of a phone, with the verdict first. An agent's answer is the whole report, so it is given in full. */
export function cardOf(report: Report, url: string, t: Translate): Message {
  const { playbook, summary, late, dueAt, timezone } = report;
  const language = t("en", "zh") as Language;
  const sheet = report.sheets[language];
  const written = summary && !("missing" in summary) ? said(summary, t) : undefined;
  const page = `${url}?lang=${language}`;
  const text = [
    (playbook || !written) && `**${literal(sheet.verdict)}**`,
    late && lateNotice(t),
    linesOf(sheet, t),
    sheet.figures.map(({ label, value }) => literal(`${label} ${value}`)).join(" · "),
    sheet.news && literal(sheet.news),
    written && (playbook ? opening(written) : written),
    summary && "missing" in summary && literal(clip(oneLine(noModelNotice(summary.missing, t)), 300)),
    url.startsWith("/")
      ? t(
          `Full report: ${inlineCode(page)} on the Dutyroom server. Set \`server.public_url\` to make this a link.`,
          `完整报告：值班室服务上的 ${inlineCode(page)}。设置 \`server.public_url\` 后可直接点击。`,
        )
      : link(t("Full report", "查看完整报告"), page),
  ];
  const title = [...new Set([sheet.title, report.name, day(dueAt, timezone)])].join(" · ");
  return { card: { title, severity: SEVERITIES[sheet.tone] }, text: text.filter(Boolean).join("\n\n") };
}

/** However much else is wrong, what could not be checked keeps a line. */
function linesOf({ concerns, highlights, unlisted = 0 }: Sheet, t: Translate): string {
  const rows: Row[] = highlights ?? byTone(concerns);
  const shown = rows.slice(0, MOST_LINES);
  const gap = rows.find(({ tone }) => tone === "unknown");
  if (gap && !shown.includes(gap)) shown.splice(-1, 1, gap);
  const lines = shown.map((row) =>
    [row.tone && MARKS[row.tone], literal(clip(oneLine(lineOf(row, t)), LONGEST_LINE))].filter(Boolean).join(" "),
  );
  return [...lines, andMore(rows.length + unlisted - shown.length, t)]
    .flatMap((line) => (line ? `- ${line}` : []))
    .join("\n");
}

/** A cut could leave a fence open, which would swallow the link, so a long summary ends before its first one. */
function opening(markdown: string): string {
  if (markdown.length <= LONGEST_SUMMARY) return markdown;
  const [prose = ""] = sliceWhole(markdown, 0, LONGEST_SUMMARY).split(/```|~~~/);
  return `${prose.replace(/\n[^\n]*$/, "").trimEnd()} …`;
}
