import { stripVTControlCharacters } from "node:util";
import { expect, it } from "vitest";
import { renderMarkdown } from "./markdown.ts";

const seen = (source: string, width: number) => renderMarkdown(source, width).map(stripVTControlCharacters);

it("lays Markdown out for the terminal's width, with wide characters counted twice", () => {
  const table = "| pod | 状态 |\n|---|---|\n| 支付-0 | **down** |";
  expect(seen(`# Cause\n\n- the disk is full again\n- 磁盘已经写满了，请尽快清理\n\n${table}`, 20)).toEqual([
    ...["Cause", "", "• the disk is full", "  again", "• 磁盘已经写满了，请", "  尽快清理", ""],
    ...["pod     状态", "──────  ────", "支付-0  down"],
  ]);
  const tooWide = "| pod | reason |\n|---|---|\n| api | failed its liveness probe |";
  expect(seen(tooWide, 28)).toEqual(["• pod: api · reason: failed", "  its liveness probe"]);
  expect(seen("```\nkubectl rollout undo deploy/api\n```", 20)).toEqual(["  kubectl rollout undo deploy/api"]);
});

it("emits no escape but its own styles", () => {
  const hostile =
    "**a** \x1b[2J \x1b]52;c;eA==\x07 \x9b2J &#27;[2J &#x202e; \r [x](http://h/\x1b[1A)\n\n```\n\x1bc\n```";
  const drawn = renderMarkdown(hostile, 80).join("");
  expect(drawn).toContain("\x1b[1ma\x1b[22m");
  expect(drawn.replaceAll("\x1b[", "§").replace(/§\d+m/g, "")).not.toMatch(/[§\p{Cc}\u202e]/u);
});
