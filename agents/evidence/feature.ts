import { cite, citedIn, countEvidence, keepEvidence } from "../../core/checks/evidence.ts";
import { defineFeature } from "../../core/features/feature.ts";
import { type Tx, transact } from "../../core/runtime/runtime.ts";
import type { Session } from "../../core/sessions/sessions.ts";
import { inLanguage } from "../../core/util/language.ts";
import type { AgentContribution } from "../contribution.ts";
import { READ_EVIDENCE } from "../roster/members.ts";
import type { Conclusion } from "../run/conclusion.ts";
import { paragraphs } from "../run/footnotes.ts";
import type { FinishedCall, Run } from "../run/run.ts";
import { isDelegated } from "../teams/tasks.ts";
import { readEvidence } from "./tool.ts";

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

export const evidenceFeature = defineFeature({
  name: "evidence",
  open: (runtime): AgentContribution => ({
    tools: [readEvidence(runtime)],
    hooks: {
      labelResult: labelAsEvidence,
      beforeEnd: (tx, { session }, _input, conclusion) => withCitationsChecked(tx, session, conclusion),
    },
  }),
});
