import { audit } from "../../core/audit/audit.ts";
import { digestOf } from "../../core/audit/chain.ts";
import { type Runtime, transact } from "../../core/runtime/runtime.ts";
import { describeOutcome } from "../../core/tools/tool.ts";
import { describeError } from "../../core/util/errors.ts";
import type { Call, Caller, ToolStage } from "./call.ts";

/** An entry, in a transaction of its own, about something done on a caller's behalf. */
export function auditFor(runtime: Runtime, caller: Caller, action: string, details: object): Promise<void> {
  const { actor, session, agent, runId } = caller;
  const entry = { actor, action, sessionId: session.id, details: { agent: agent.name, runId, ...details } };
  return transact(runtime, (tx) => audit(tx, entry));
}

const describeCall = ({ tool, args, approvalId }: Call) => ({ tool: tool.name, effect: tool.effect, args, approvalId });

/** Every call leaves `tool.called`. A write first leaves `tool.requested`, so a crash cannot hide that it may have run. */
export function auditCalls(runtime: Runtime): ToolStage {
  // By now the tool has run, and losing its result would help nobody.
  const auditEnd = (call: Call, ending: object) =>
    auditFor(runtime, call, "tool.called", { ...describeCall(call), ...ending }).catch((err) =>
      runtime.log.error({ err, tool: call.tool.name }, "A tool call is missing from the audit log"),
    );

  return async (call, next) => {
    if (call.tool.effect === "write") {
      try {
        await auditFor(runtime, call, "tool.requested", describeCall(call));
      } catch (err) {
        runtime.log.error({ err, tool: call.tool.name }, "Refused a write that could not be audited");
        return { status: "refused", reason: runtime.redact(`The audit log cannot be written: ${describeError(err)}`) };
      }
    }
    try {
      // The stages within give reasons of their own, which have not passed the redactor as a tool's result has.
      const outcome = runtime.redact(await next(call));
      await auditEnd(call, { status: outcome.status, host: outcome.host, result: digestOf(describeOutcome(outcome)) });
      return outcome;
    } catch (error) {
      await auditEnd(call, { status: "interrupted", reason: describeError(error) });
      throw error;
    }
  };
}
