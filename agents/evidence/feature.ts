import { and, desc, inArray } from "drizzle-orm";
import { z } from "zod";
import { cite, citedIn, countEvidence, evidenceOf, keepEvidence } from "../../core/checks/evidence.ts";
import { evidence } from "../../core/checks/tables.ts";
import { defineFeature } from "../../core/features/feature.ts";
import { type Runtime, type Tx, transact } from "../../core/runtime/runtime.ts";
import { type Session, sessionById } from "../../core/sessions/sessions.ts";
import { defineTool, describeOutcome, type Tool } from "../../core/tools/tool.ts";
import { inLanguage } from "../../core/util/language.ts";
import { clip, oneLine, paragraphs } from "../../core/util/text.ts";
import type { AgentContribution } from "../contribution.ts";
import { READ_EVIDENCE } from "../roster/members.ts";
import type { Conclusion } from "../run/conclusion.ts";
import type { FinishedCall, Run } from "../run/run.ts";
import { isDelegated } from "../teams/tasks.ts";

/** Once a conversation has numbered evidence, a model's results continue the numbers. Returns "[E7] ", or nothing. */
async function labelAsEvidence(run: Run, { tool, args, outcome }: FinishedCall): Promise<string> {
  const { guidance, asksPerson } = run.toolNamed(tool) ?? {};
  if (outcome.status !== "ok" || tool === READ_EVIDENCE || guidance || asksPerson) return "";
  const { runtime, input } = run;
  const { session } = run.claim;
  // A team's members always number theirs, since they hand it over by reference.
  if (!isDelegated(input) && (await countEvidence(runtime.db, session)) === 0) return "";
  const number = await transact(runtime, (tx) => keepEvidence(tx, session, [{ tool, args, found: outcome.evidence }]));
  return `${cite([number])} `;
}

async function withCitationsChecked(tx: Tx, session: Session, conclusion: Conclusion): Promise<Conclusion> {
  const cited = citedIn(conclusion.text(inLanguage("en")));
  const highest = cited.length > 0 ? await countEvidence(tx, session) : 0;
  const invented = cite(cited.filter((number) => number < 1 || number > highest));
  if (!invented) return conclusion;
  return {
    ...conclusion,
    text: (t) =>
      paragraphs(
        conclusion.text(t),
        t(
          `⚠️ There is no evidence ${invented}. Treat what cites it as unverified.`,
          `⚠️ 证据 ${invented} 不存在，引用它的说法未经验证。`,
        ),
      ),
  };
}

const MOST_LISTED = 60;

type Row = typeof evidence.$inferSelect;

const heading = ({ number, tool, found: { query, range } }: Row) =>
  `${cite([number])} ${tool}: ${clip(oneLine(query), 200)}${range ? ` (${range.from} – ${range.to})` : ""}`;

const inFull = (row: Row) => `${heading(row)}\n${describeOutcome({ status: "ok", evidence: row.found })}`;

const readEvidence = ({ db }: Runtime): Tool =>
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

export const evidenceFeature = defineFeature({
  open: (runtime): AgentContribution => ({
    tools: [readEvidence(runtime)],
    hooks: {
      labelResult: labelAsEvidence,
      beforeEnd: (tx, { session }, _input, conclusion) => withCitationsChecked(tx, session, conclusion),
    },
  }),
});
