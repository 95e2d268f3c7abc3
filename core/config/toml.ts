import { parse, TomlError } from "smol-toml";
import { UsageError } from "../util/errors.ts";
import { BACKSLASH_REMEDY } from "./paths.ts";
import { isWithin, type KeyPath, type Table } from "./table.ts";

/** What is usually behind a syntax error, judged by the parser's reason followed by the line. */
const SYNTAX_REMEDIES: [RegExp, string][] = [
  [/^[^\n]*escape/, BACKSLASH_REMEDY],
  [/^[^\n]*redefine/, "A key or [table] may appear once in a file; remove or rename one of them."],
  [/^[^\n]*unsafe/i, "Choose another name."],
  [/[“”‘’]/, 'The line has curly quotes; retype them as straight ones (").'],
  [/[\u00a0\u200b\u3000\ufeff]/, "The line has an invisible or wide space; retype its spaces."],
  [/[＝，［］：＂]/, "The line has full-width punctuation; retype it in English input mode."],
  [/\n\s*(\/\/|;)/, "A comment starts with #."],
  [/\n\s*```/, "Remove the ``` lines that were copied with the example."],
];

export function parseToml(text: string, file: string): Table {
  try {
    return parse(text, { integersAsBigInt: "asNeeded", unsafeKeyBehaviour: "throw" });
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    // The parser's message goes on to quote the lines around the error, which may hold a secret.
    const reason = error.message.split("\n")[0]?.replace("Invalid TOML document: ", "");
    const evidence = `${reason}\n${text.split("\n")[error.line - 1]}`;
    const remedy =
      SYNTAX_REMEDIES.find(([sign]) => sign.test(evidence))?.[1] ??
      'Write each line as [section] or key = value, with text in quotes: name = "text".';
    throw new UsageError(`${file}:${error.line}:${error.column}: is not valid TOML (${reason}). ${remedy}`);
  }
}

const splitKey = (key: string): string[] => key.split(".").map((part) => part.trim().replace(/^["']|["']$/g, ""));

/** The line that sets `path`, or else the nearest key or table around it. The parser keeps no positions. */
export function lineOf(text: string, path: KeyPath): number | undefined {
  const timesSeen = new Map<string, number>();
  let table: KeyPath = [];
  let best: { line: number; depth: number } | undefined;
  let inLongString = false;
  for (const [index, line] of text.split("\n").entries()) {
    const skip = inLongString;
    if (line.split(/"""|'''/).length % 2 === 0) inLongString = !inLongString;
    if (skip) continue;
    const [, brackets, header] = /^\s*(\[\[?)([^[\],]+)\]\]?\s*(#|$)/.exec(line) ?? [];
    const key = /^([^=#[{]+)=/.exec(line)?.[1];
    if (header) {
      const position = timesSeen.get(header) ?? 0;
      timesSeen.set(header, position + 1);
      table = brackets === "[[" ? [...splitKey(header), position] : splitKey(header);
    } else if (!key) continue;
    const here = key ? [...table, ...splitKey(key)] : table;
    if (isWithin(here, path)) return index + 1;
    if (isWithin(path, here) && here.length > (best?.depth ?? 0)) best = { line: index + 1, depth: here.length };
  }
  return best?.line;
}
