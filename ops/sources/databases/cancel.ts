import { z } from "zod";
import { text } from "../../../core/config/fields.ts";
import { defineTool, failure, type Tool, type ToolOutcome } from "../../../core/tools/tool.ts";
import { withDeadline } from "../../../core/util/abort.ts";
import { describeError } from "../../../core/util/errors.ts";
import type { SourceGroup } from "../source.ts";
import { Rejected } from "./engine.ts";
import { openDatabase } from "./open.ts";
import { actionFor, fingerprintOf, showSession } from "./sessions.ts";
import type { DatabaseSettings } from "./settings.ts";
import { toolTimeoutMs } from "./survey.ts";

const leftAlone = (reason: string): ToolOutcome =>
  failure(`${reason} Nothing was changed.`, "Run db_locks or db_activity again.", "request");

function addressOf({ id, url }: { id: string; url: string }): string {
  const { host, pathname } = new URL(url);
  return `${id} ${host}${pathname}`;
}

export function cancelTool({ sources, runOn, suffix }: SourceGroup<DatabaseSettings>): Tool {
  return defineTool({
    name: `db_cancel_query${suffix}`,
    description: "Cancel a session's running statement, or end a session that is idle in a transaction.",
    effect: "write",
    parameters: z.strictObject({
      source: z.enum(sources.map(({ id }) => id)),
      session: z.int().positive(),
      action: z.enum(["cancel", "end"]).describe("end rolls the transaction back"),
      fingerprint: text.describe("As db_locks, db_activity or db_slow_queries showed it"),
    }),
    target: sources.map(addressOf),
    timeoutMs: toolTimeoutMs(sources),
    runOn,
    async run({ source: sourceId, session: id, action, fingerprint }, { signal }) {
      const source = sources.find((one) => one.id === sourceId) ?? sources[0];
      const queries = new Set<string>();
      let isSent = false;

      async function stop(ended: AbortSignal): Promise<ToolOutcome> {
        const database = await openDatabase(source, { ended, queries });
        const session = (await database.sessions()).find((one) => one.id === id);
        if (!session) return leftAlone(`Session ${id} on ${source.id} has already ended.`);
        if (fingerprintOf(session) !== fingerprint)
          return leftAlone(`Session ${id} is no longer doing the work that was proposed for stopping.`);
        if (actionFor(session) !== action)
          return leftAlone(
            `Session ${id} is ${session.state}; cancel is for an active one, end for one idle in a transaction.`,
          );
        queries.clear();
        isSent = true;
        await database[action](id);
        const text =
          action === "end"
            ? `Told ${source.id} to end ${showSession(session)}\nIts transaction is rolled back.`
            : `Told ${source.id} to cancel the statement of ${showSession(session)}\nIts transaction may still hold locks.`;
        return { status: "ok", evidence: { text, query: [...queries].join() } };
      }

      try {
        return await withDeadline(source.timeout, signal, stop);
      } catch (error) {
        const reason = `${source.id}: ${describeError(error)}.`;
        if (error instanceof Rejected) return { status: "failed", reason, fault: "request" };
        return { status: isSent ? "unknown" : "failed", reason };
      }
    },
  });
}
