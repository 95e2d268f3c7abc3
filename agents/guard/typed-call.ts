import { plainWords } from "../../core/chat/keyboard.ts";
import { inlineCode, literal } from "../../core/chat/markdown.ts";
import type { Tool, ToolArgs } from "../../core/tools/tool.ts";
import { parseShallow } from "../../core/util/json.ts";
import type { Worded } from "../../core/util/language.ts";
import { clip, oneLine } from "../../core/util/text.ts";
import { findTool } from "../toolbox/toolbox.ts";
import { parametersOf } from "./identity.ts";

/** Phones turn straight quotes into curly ones. */
const PAIR = /([^\s=＝]+)[=＝](?:"((?:\\.|[^"\\])*)"|'([^']*)'|“([^”]*)”|‘([^’]*)’|((?!["'“‘])\S*))(?:\s+|$)/gsy;
const LONGEST_DESCRIPTION = 200;

/** Reads `TOOL key=value ...`. What is not a valid call gets help, and nothing is guessed. */
export function readTypedCall(line: string, tools: Tool[]): { tool: Tool; args: ToolArgs } | { help: Worded<string> } {
  const [, written = "", rest = ""] = /^(\S*)\s*(.*)$/s.exec(line) ?? [];
  const name = plainWords(written);
  const tool = tools.find((known) => known.name === name);
  if (!tool) {
    const missing = findTool(tools, { name, args: {} });
    return { help: listTools(tools, name && "problem" in missing ? missing.problem : "") };
  }

  const { properties } = parametersOf(tool);
  const pairs = [...rest.matchAll(PAIR)];
  const unread = rest.slice(pairs.reduce((length, [whole]) => length + whole.length, 0));
  if (unread) {
    const shown = inlineCode(clip(unread, 60));
    return {
      help: usage(tool, (t) =>
        t(
          `I could not read ${shown}. Write key=value, and quote a value with spaces.`,
          `无法识别 ${shown}。请写成 key=value，含空格的值加引号。`,
        ),
      ),
    };
  }
  const args = new Map<string, unknown>();
  for (const [, key = "", doubleQuoted, ...others] of pairs) {
    const shown = inlineCode(key);
    if (args.has(key)) return { help: usage(tool, (t) => t(`${shown} is given twice.`, `${shown} 重复了。`)) };
    if (!Object.hasOwn(properties, key)) {
      return { help: usage(tool, (t) => t(`There is no argument ${shown}.`, `没有 ${shown} 这个参数。`)) };
    }
    const text = doubleQuoted?.replace(/\\(["\\])/g, "$1") ?? others.find((value) => value !== undefined) ?? "";
    args.set(key, typed(text, properties[key]?.type));
  }
  const call = { name, args: Object.fromEntries(args) };
  const found = findTool(tools, call);
  return "problem" in found ? { help: usage(tool, () => literal(found.problem)) } : { tool, args: call.args };
}

/** Text that is not of the type stays text, for the tool's own check to refuse. */
function typed(text: string, type: unknown): unknown {
  if ([type].flat().includes("string")) return text;
  try {
    return parseShallow(/^[[{"]/.test(text) ? text : plainWords(text));
  } catch {
    return text;
  }
}

const listTools =
  (tools: Tool[], problem: string): Worded<string> =>
  (t) =>
    [
      literal(problem),
      t("Send `/run TOOL key=value ...` with one of these tools:", "用法：`/run 工具 key=value ...`。可用的工具："),
      tools.map(({ name }) => inlineCode(name)).join(", "),
    ]
      .filter(Boolean)
      .join("\n\n");

function usage(tool: Tool, problem: Worded<string>): Worded<string> {
  const { properties, required } = parametersOf(tool);
  const words = Object.entries(properties).map(([key, { type }]) => {
    const pair = `${key}=${typeof type === "string" ? type.toUpperCase() : "VALUE"}`;
    return required.includes(key) ? pair : `[${pair}]`;
  });
  const description = literal(clip(oneLine(tool.description), LONGEST_DESCRIPTION));
  return (t) => [problem(t), inlineCode(["/run", tool.name, ...words].join(" ")), description].join("\n\n");
}
