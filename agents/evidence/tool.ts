import { and, desc, inArray } from "drizzle-orm";
import { z } from "zod";
import { cite, evidenceOf } from "../../core/checks/evidence.ts";
import { evidence } from "../../core/checks/tables.ts";
import type { Runtime } from "../../core/runtime/runtime.ts";
import { sessionById } from "../../core/sessions/sessions.ts";
import { defineTool, describeOutcome, type Tool } from "../../core/tools/tool.ts";
import { clip, oneLine } from "../../core/util/text.ts";
import { READ_EVIDENCE } from "../roster/members.ts";

const MOST_LISTED = 60;

type Row = typeof evidence.$inferSelect;

const heading = ({ number, tool, found: { query, range } }: Row) =>
  `${cite([number])} ${tool}: ${clip(oneLine(query), 200)}${range ? ` (${range.from} – ${range.to})` : ""}`;

const inFull = (row: Row) => `${heading(row)}\n${describeOutcome({ status: "ok", evidence: row.found })}`;

export const readEvidence = ({ db }: Runtime): Tool =>
  defineTool({
    name: READ_EVIDENCE,
    description:
      "Read this conversation's numbered evidence again, whoever gathered it. With no numbers, list the latest.",
    effect: "read",
    parameters: z.object({ numbers: z.array(z.int32().positive()).max(10).default([]).describe("3 for [E3]") }),
    async run({ numbers }, { sessionId }) {
      const isListing = numbers.length === 0;
      const rows = await db
        .select()
        .from(evidence)
        .where(
          and(evidenceOf(await sessionById(db, sessionId)), isListing ? undefined : inArray(evidence.number, numbers)),
        )
        .orderBy(desc(evidence.number))
        .limit(MOST_LISTED);
      const query = `evidence ${cite(numbers)}`.trim();
      if (rows.length === 0) return { status: "empty", searched: query };
      const missing = cite(numbers.filter((wanted) => !rows.some(({ number }) => number === wanted)));
      const text = rows
        .reverse()
        .map(isListing ? heading : inFull)
        .join("\n\n");
      return { status: "ok", evidence: { text, query, partial: missing ? `There is no ${missing}.` : undefined } };
    },
  });
