import { randomUUID } from "node:crypto";
import { and, eq, or, sql } from "drizzle-orm";
import { z } from "zod";
import type { Runtime } from "../../core/runtime/runtime.ts";
import { sessions } from "../../core/sessions/tables.ts";
import { defineTool, reworded, type Tool, type ToolOutcome, textOfOutcome } from "../../core/tools/tool.ts";
import { matchesGlob } from "../../core/util/glob.ts";
import { characterStart, cleanText, clip, sliceWhole } from "../../core/util/text.ts";
import type { Caller, ToolStage } from "../toolbox/call.ts";
import { results } from "./tables.ts";

const READ_RESULT = "read_result";
const LONGEST_SHOWN = 16_000;
const LONGEST_STORED = 16_000_000;
const PAGE_LENGTH = 12_000;
const MATCHES_SHOWN = 30;
const AROUND_MATCH = 150;

/** Stores a large text, and gives what the model is shown in its place. */
export async function keepText({ db, clock }: Runtime, caller: Caller, whole: string, id: string = randomUUID()) {
  const text = cleanText(sliceWhole(whole, 0, LONGEST_STORED));
  await db
    .insert(results)
    .values({ id, sessionId: caller.session.id, text, createdAt: clock.now() })
    .onConflictDoNothing();
  const canRead = caller.agent.settings.tools.some((pattern) => matchesGlob(pattern, READ_RESULT));
  const notes = [
    `Too large to show, so this is a digest of result ${id}.`,
    canRead ? `Page through or search it with ${READ_RESULT}.` : "Narrow the request to see more.",
    whole.length > LONGEST_STORED && `Only the first ${LONGEST_STORED} of ${whole.length} characters were stored.`,
  ];
  return `[${notes.filter(Boolean).join(" ")}]\n${digest(whole)}`;
}

export const keepLargeResults =
  (runtime: Runtime): ToolStage =>
  async (call, next) => {
    const outcome = await next(call);
    const text = textOfOutcome(outcome);
    return text.length > LONGEST_SHOWN ? reworded(outcome, await keepText(runtime, call, text)) : outcome;
  };

export const readResult = ({ db }: Runtime): Tool =>
  defineTool({
    name: READ_RESULT,
    description: "Read a page of a result or attachment that was too large to show, or search all of it.",
    effect: "read",
    parameters: z.strictObject({
      id: z.uuid().describe("From its digest"),
      offset: z.int().nonnegative().default(0).describe("The character to start at"),
      search: z.string().max(200).optional().describe("Plain text, in any case; lists the lines that hold it"),
    }),
    async run({ id, offset, search }, { sessionId }) {
      const parent = sql`(select parent_id from sessions asking where asking.id = ${sessionId})`;
      const inFamily = or(eq(sessions.id, sessionId), eq(sessions.parentId, sessionId), eq(sessions.id, parent));
      const [found] = await db
        .select({ text: results.text })
        .from(results)
        .innerJoin(sessions, eq(sessions.id, results.sessionId))
        .where(and(eq(results.id, id), inFamily));
      if (!found) return { status: "failed", reason: `This conversation has no result ${id}.`, fault: "arguments" };
      const { text } = found;
      if (offset >= text.length)
        return { status: "failed", reason: `It has only ${text.length} characters.`, fault: "arguments" };
      const query = `result ${id} from offset ${offset}`;
      return search ? matchesIn(text, offset, search, `"${search}" in ${query}`) : pageOf(text, offset, query);
    },
  });

function pageOf(text: string, offset: number, query: string): ToolOutcome {
  const end = characterStart(text, offset + PAGE_LENGTH);
  const partial = end < text.length ? `It has ${text.length} characters. Continue at offset ${end}.` : undefined;
  return { status: "ok", evidence: { text: text.slice(characterStart(text, offset), end), query, partial } };
}

function matchesIn(text: string, offset: number, search: string, query: string): ToolOutcome {
  const wanted = search.toLowerCase();
  const matches: { at: number; excerpt: string }[] = [];
  let at = characterStart(text, offset);
  for (const line of text.slice(at).split("\n")) {
    const column = line.toLowerCase().indexOf(wanted);
    const from = characterStart(line, Math.max(0, column - AROUND_MATCH));
    if (column >= 0)
      matches.push({ at: at + from, excerpt: sliceWhole(line, from, column + wanted.length + AROUND_MATCH) });
    at += line.length + 1;
  }
  if (matches.length === 0) return { status: "empty", searched: query };
  const listed = matches.slice(0, MATCHES_SHOWN).map(({ at, excerpt }) => `offset ${at}: ${excerpt}`);
  const next = matches[MATCHES_SHOWN];
  const partial = next && `The first ${MATCHES_SHOWN} are shown. Continue at offset ${next.at}.`;
  const found = [`Matching lines: ${matches.length}`, ...listed].join("\n");
  return { status: "ok", evidence: { text: found, query, partial } };
}

const END_LENGTH = 2000;
const SHAPE_LENGTH = 160;
const SHAPES_SHOWN = 10;

/** Lines that differ only in numbers, times and ids have one shape. An HTTP status is kept. */
const shapeOf = (line: string): string =>
  clip(line.trim(), 2 * SHAPE_LENGTH)
    .replace(/\b[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}\b|\b(?=[a-f]*\d)[\da-f]{7,}\b/gi, "#")
    .replace(/((?:status|code|HTTP\S*)["=: ]{1,3}[1-5]\d\d\b)|\d+(?:[.:-]\d+)*/g, (_number, status) => status ?? "#");

/** What a text too large to read holds. Every figure comes from all of it. */
function digest(text: string): string {
  const lines = text.split("\n");
  const counts = new Map<string, number>();
  for (const line of lines) {
    const shape = clip(shapeOf(line), SHAPE_LENGTH);
    if (shape) counts.set(shape, (counts.get(shape) ?? 0) + 1);
  }
  const commonest = [...counts].sort(([, a], [, b]) => b - a).slice(0, SHAPES_SHOWN);
  return [
    `Size: ${Buffer.byteLength(text)} bytes in ${lines.length} lines.`,
    `Most frequent of ${counts.size} line shapes (# stands for a number or an id):`,
    ...commonest.map(([shape, count]) => `${count} × ${shape}`),
    `Start:\n${sliceWhole(text, 0, END_LENGTH)}`,
    `End:\n${sliceWhole(text, text.length - END_LENGTH)}`,
  ].join("\n");
}
