import { type Checked, checking } from "../../core/checks/batches.ts";
import { keepEvidence } from "../../core/checks/evidence.ts";
import { defineJob } from "../../core/jobs/jobs.ts";
import type { Job } from "../../core/runtime/background.ts";
import type { Runtime, Tx } from "../../core/runtime/runtime.ts";
import { type Session, sessionById } from "../../core/sessions/sessions.ts";
import type { FindAgent } from "../roster/roster.ts";
import type { Toolbox } from "../toolbox/toolbox.ts";
import { runChecks } from "./run-checks.ts";

/** Each batch is many queries, and a storm of alerts must not become one of queries. */
const BATCHES_AT_ONCE = 4;

/** Makes the calls that code has asked for. */
export const checkBatches = (runtime: Runtime, findAgent: FindAgent, toolbox: Toolbox): Job =>
  checking.handledBy(runtime, {
    role: "worker",
    atOnce: BATCHES_AT_ONCE,
    async run({ reader, ...batch }, { signal, awaitedBy }) {
      const session = await sessionById(runtime.db, batch.sessionId);
      const made = await runChecks(findAgent, toolbox, session, batch.request, signal);
      return async (tx) => {
        const result = tx.redact({ ...made, checks: await numbered(tx, session, made.checks) });
        await defineJob(reader).schedule(tx, { ...batch, result }, { sessionId: session.id, awaitedBy });
      };
    },
  });

async function numbered(tx: Tx, session: Session, checks: Checked[]): Promise<Checked[]> {
  const found = checks.flatMap(({ tool, args, outcome }) =>
    outcome.status === "ok" ? { tool, args, found: outcome.evidence } : [],
  );
  let number = await keepEvidence(tx, session, found);
  return checks.map((check) => (check.outcome.status === "ok" ? { ...check, number: number++ } : check));
}
