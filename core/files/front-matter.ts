import { parse } from "yaml";
import { isTable, type Table } from "../config/table.ts";
import { cleanText, clip, oneLine } from "../util/text.ts";

const LONGEST_BLURB = 1024;

/** A line about something, which is never a reason to refuse it. */
export const blurbOf = (value: unknown): string =>
  typeof value === "string" ? clip(oneLine(cleanText(value)), LONGEST_BLURB) : "";

/** The head of a skill, a command or an agent. Without a description, the body's first line is that. */
export function splitFrontMatter(text: string): { head: Table; body: string; description: string } {
  const [, front = "", rest = text] = /^\s*---[ \t]*(|\r?\n.*?)\r?\n---[ \t]*(?=\r?\n|$)(.*)$/s.exec(text) ?? [];
  const [head, body] = [asYaml(front) ?? keyByKey(front), rest.trim()];
  return { head, body, description: blurbOf(head.description) || blurbOf(body.split("\n", 1)[0]) };
}

function asYaml(text: string): Table | undefined {
  try {
    const head: unknown = parse(text, { logLevel: "error" });
    // A description that begins with "[" or "Use when:" is text all the same.
    return isTable(head) && typeof (head.description ?? "") === "string" ? head : undefined;
  } catch {
    return undefined;
  }
}

/** Published files have lines that are not YAML, such as `argument-hint: [from] [to]`, and other agents load them. */
function keyByKey(front: string): Table {
  const pairs = [...front.replaceAll("\r", "").matchAll(/^([\w-]+):(.*(?:\n(?![\w-]+:).*)*)/gm)];
  return Object.fromEntries(
    pairs.map(([pair, key = "", written = ""]) => [key, asYaml(pair)?.[key] ?? written.trim()]),
  );
}
