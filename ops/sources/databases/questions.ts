import { z } from "zod";
import { hasRole } from "../../../core/chat/roles.ts";
import { text } from "../../../core/config/fields.ts";
import { isSecretField } from "../../../core/redact/pairs.ts";
import { MASK } from "../../../core/redact/spans.ts";
import { defineTool, type Tool, type ToolContext, type ToolOutcome } from "../../../core/tools/tool.ts";
import { TimedOut, withDeadline } from "../../../core/util/abort.ts";
import { describeError } from "../../../core/util/errors.ts";
import { oneLine } from "../../../core/util/text.ts";
import type { Named } from "../../clients/settings.ts";
import type { SourceGroup } from "../source.ts";
import { type Answer, showRows, showSchema } from "./answers.ts";
import { mysqlReader } from "./mysql/reader.ts";
import { postgresReader } from "./postgres/reader.ts";
import { BadStatement, type Table } from "./rows.ts";
import type { DatabaseSettings, QuestionSettings } from "./settings.ts";
import { toolTimeoutMs } from "./survey.ts";

const READERS = { postgres: postgresReader, mysql: mysqlReader };
const MAX_SCHEMA_COLUMNS = 20_000;

type Source = Named<DatabaseSettings> & { questions: QuestionSettings };

interface Question {
  sql: string;
  maxRows: number;
  /** Names what was looked for, should nothing be found. */
  sought: string;
  show(table: Table): Answer | undefined;
}

/** None unless a source has a `questions` table. */
export function questionTools({ sources, runOn, suffix }: SourceGroup<DatabaseSettings>): Tool[] {
  const open = sources.filter((source): source is Source => source.questions !== undefined);
  const [first] = open;
  if (!first) return [];
  const pick = (id?: string) => open.find((source) => source.id === id) ?? first;
  const source = z
    .enum(open.map(({ id }) => id))
    .optional()
    .describe(`Default: ${first.id}`);
  const common = { effect: "read", runOn, timeoutMs: toolTimeoutMs(open.map(({ questions }) => questions)) } as const;
  const dialects = open.map(({ id, type }) => `${id}: ${type}`).join(", ");
  return [
    defineTool({
      ...common,
      name: `db_schema${suffix}`,
      description: "The tables and columns that db_query may read.",
      parameters: z.strictObject({ source, table: text.optional().describe("Part of a table's name") }),
      run({ source: id, table }, context) {
        const sql = oneLine(READERS[pick(id).type].columnsSql);
        const sought = table ? `tables named like "${table}"` : "tables";
        const show = (found: Table) => showSchema(found, table);
        return ask(pick(id), { sql, maxRows: MAX_SCHEMA_COLUMNS, sought, show }, context);
      },
    }),
    defineTool({
      ...common,
      name: `db_glossary${suffix}`,
      description: "What the team's business terms mean in a database. Read it before writing SQL.",
      parameters: z.strictObject({ source }),
      run: async ({ source: id }, context) => glossaryOf(pick(id), context),
    }),
    defineTool({
      ...common,
      name: `db_query${suffix}`,
      description: `Run one read-only SELECT (${dialects}). Few rows come back, so aggregate in SQL.`,
      parameters: z.strictObject({ source, sql: text.max(20_000).regex(/^[^\0]*$/, "must not contain NUL") }),
      run({ source: id, sql }, context) {
        const show = (found: Table) => showRows(context.redact(withoutSecretColumns(found)));
        return ask(pick(id), { sql, maxRows: pick(id).questions.max_rows, sought: `rows of ${sql}`, show }, context);
      },
    }),
  ];
}

/** A cell is not beside its column's name, by which alone a password is known. */
const withoutSecretColumns = (table: Table): Table => ({
  ...table,
  rows: table.rows.map((row) => row.map((cell, at) => (isSecretField(table.columns[at] ?? "", cell) ? MASK : cell))),
});

function glossaryOf({ id, questions }: Source, context: ToolContext): ToolOutcome {
  const account = accountFor(questions, context);
  if ("refusal" in account) return { status: "refused", reason: account.refusal };
  const terms = Object.entries(questions.glossary).map(([term, meaning]) => `${term}: ${meaning}`);
  const query = `[sources.${id}.questions.glossary]`;
  return terms.length
    ? { status: "ok", evidence: { text: terms.join("\n"), query } }
    : { status: "empty", searched: query };
}

async function ask(
  source: Source,
  { sql, maxRows, sought, show }: Question,
  context: ToolContext,
): Promise<ToolOutcome> {
  const account = accountFor(source.questions, context);
  if ("refusal" in account) return { status: "refused", reason: account.refusal };
  const scope = `${source.id}, read as ${account.role}${account.note}`;
  const timeoutMs = source.questions.timeout;
  try {
    const read = (ended: AbortSignal) =>
      READERS[source.type].read({ url: account.url, sql, maxRows, timeoutMs, ended });
    const answer = show(await withDeadline(timeoutMs, context.signal, read));
    if (!answer) return { status: "empty", searched: `${sought} in ${scope}` };
    return { status: "ok", evidence: { text: `${scope}: ${answer.text}`, query: sql, partial: answer.partial } };
  } catch (error) {
    const reason = `${scope}: ${describeError(error)}.`;
    if (error instanceof TimedOut) return { status: "failed", reason, tryInstead: "Ask for less.", fault: "request" };
    if (!(error instanceof BadStatement)) return { status: "failed", reason };
    return { status: "failed", reason, tryInstead: "Send one SELECT over what db_schema lists.", fault: "arguments" };
  }
}

type Choice = { url: string; role: string; note: string } | { refusal: string };

/** The widest account that the asker's role allows. Where others may read the answer, that is the viewer's. */
function accountFor(questions: QuestionSettings, { actor, isPrivate }: ToolContext): Choice {
  const allowed = (["admin", "operator", "viewer"] as const).flatMap((role) => {
    const url = questions[`${role}_url`];
    return url && hasRole(actor.role, role) ? { url, role } : [];
  });
  const [widest] = allowed;
  if (!widest) return { refusal: `No database account is set for the role ${actor.role}.` };
  const chosen = isPrivate ? widest : allowed.find(({ role }) => role === "viewer");
  if (!chosen) return { refusal: "Others can read this conversation. Ask in a direct message." };
  return { ...chosen, note: chosen === widest ? "" : " (a direct message gets more)" };
}
