import { diffLines } from "diff";
import { t } from "../../preferences.ts";
import { Panel } from "../../ui/layout.tsx";

const LOOKS = {
  added: { Tag: "ins", mark: "+", tint: "bg-success/15" },
  removed: { Tag: "del", mark: "−", tint: "bg-danger/15" },
  kept: { Tag: "div", mark: "", tint: "" },
  heading: { Tag: "div", mark: "", tint: "bg-raised text-muted" },
} as const;

interface Line {
  text: string;
  change: keyof typeof LOOKS;
}

/** A character that hides or reorders text could make a reviewer agree to something other than what they read. */
export const unmasked = (text: string): string =>
  text.replace(/(?![\t\n])[\p{Cc}\p{Cf}]/gu, (hidden) => `\\u{${hidden.codePointAt(0)?.toString(16)}}`);

const linesOf = (text: string) => text.replace(/\r?\n$/, "").split(/\r?\n/);

const Lines = ({ lines }: { lines: Line[] }) => (
  <div className="py-2 font-mono text-xs leading-5">
    {lines
      .map((line, position) => ({ ...line, ...LOOKS[line.change], position }))
      .map(({ text, Tag, mark, tint, position }) => (
        <Tag key={position} className={`flex min-h-5 pr-4 no-underline ${tint}`}>
          <span className="w-7 shrink-0 text-center select-none">{mark}</span>
          <span className="whitespace-pre-wrap wrap-anywhere">{unmasked(text)}</span>
        </Tag>
      ))}
  </div>
);

/** The whole text with its changes marked, since whoever approves it answers for all of it. */
export function Differences({ title, before, after }: { title: string; before: string; after: string }) {
  const parts = diffLines(before, after, { stripTrailingCr: true, ignoreNewlineAtEof: true });
  const lines = parts.flatMap(({ value, added, removed }) =>
    linesOf(value).map((text): Line => ({ text, change: added ? "added" : removed ? "removed" : "kept" })),
  );
  const [added, removed] = ["added", "removed"].map((kind) => lines.filter(({ change }) => change === kind).length);
  const tally =
    added || removed ? (
      <span className="font-mono text-xs">
        <span className="text-success">+{added}</span> <span className="text-danger">−{removed}</span>
      </span>
    ) : (
      <span className="text-xs text-muted">{t("No change", "无变化")}</span>
    );
  return (
    <Panel flush title={title} actions={tally}>
      <Lines lines={lines} />
    </Panel>
  );
}

const MARKS: Record<string, Line["change"]> = { "+": "added", "-": "removed", " ": "kept" };

/** A unified diff, in which each file is headed by its path. */
export function Patch({ diff }: { diff: string }) {
  const tidied = diff.replace(/^--- a\/.*\n\+\+\+ (b\/.*)\n(?=@@)/gm, "$1\n").replace(/^\\ No newline.*\n/gm, "");
  const lines = linesOf(tidied).map((line): Line => {
    const change = MARKS[line.charAt(0)];
    return change ? { change, text: line.slice(1) } : { change: "heading", text: line.replace(/^b\//, "") };
  });
  return <Lines lines={lines} />;
}
