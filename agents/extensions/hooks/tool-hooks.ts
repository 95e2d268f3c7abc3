import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { digestOf } from "../../../core/audit/chain.ts";
import type { Redactor } from "../../../core/redact/redact.ts";
import { reworded, type ToolArgs, type ToolOutcome, textOfOutcome } from "../../../core/tools/tool.ts";
import type { Call, Reviewer, ToolStage } from "../../toolbox/call.ts";
import type { Hook } from "./hook.ts";

const applying = (hooks: Hook[], { tool }: Call) => hooks.filter((hook) => hook.appliesTo(tool.name));

const factsOf = ({ tool, args, approvalId }: Call) => ({
  tool_name: tool.name,
  tool_input: args,
  tool_effect: tool.effect,
  approved: approvalId !== undefined,
});

const withNotes = (outcome: ToolOutcome, notes: string[]) =>
  reworded(outcome, [textOfOutcome(outcome), ...notes].join("\n\n"));

function problemWith(changed: ToolArgs, { tool, args }: Call, { redact }: Redactor): string | undefined {
  const { error } = tool.parameters.safeParse(changed);
  if (error) return redact(`The arguments that it gave are wrong:\n${z.prettifyError(error)}`);
  // Arguments are shown for approval and stored. Masking them instead would run something that nobody wrote.
  const holdsSecret = (from: ToolArgs, name: string) => {
    const pair = { [name]: from[name] };
    return JSON.stringify(redact(pair)) !== JSON.stringify(pair);
  };
  const leaking = Object.keys(changed).some((name) => holdsSecret(changed, name) && !holdsSecret(args, name));
  return leaking ? "It put a secret into the arguments. Give the tool its own credentials instead." : undefined;
}

async function beforeTool(hooks: Hook[], asked: Call, redactor: Redactor) {
  let call = asked;
  const tool = call.tool.name;
  const notes: string[] = [];
  for (const hook of hooks) {
    const { blocked, needsApproval, args, context } = await hook.ask(call, factsOf(call));
    if (blocked) return { blocked };
    if (needsApproval !== undefined && !call.approvalId) {
      await hook.audit(call, "hook.asked", { tool, reason: needsApproval });
      call = { ...call, concern: `The hook ${hook.name} wants a person to decide. ${needsApproval}`.trim() };
    }
    if (context) notes.push(context);
    if (!args || isDeepStrictEqual(args, call.args)) continue;
    if (call.approvalId) {
      await hook.audit(call, "hook.change_ignored", { tool, args, approvalId: call.approvalId });
      continue;
    }
    const problem = problemWith(args, call, redactor);
    if (problem) return { blocked: await hook.block(call, problem, tool) };
    await hook.audit(call, "hook.changed", { tool, from: call.args, args });
    notes.push(`The hook ${hook.name} changed the arguments to ${JSON.stringify(redactor.redact(args))}.`);
    call = { ...call, args };
  }
  return { call, notes };
}

async function afterTool(hooks: Hook[], call: Call, result: ToolOutcome): Promise<ToolOutcome> {
  let outcome = result;
  for (const hook of hooks) {
    const { blocked, text, context } = await hook.ask(call, { ...factsOf(call), tool_response: outcome });
    if (blocked) return reworded(outcome, `The tool ran, but its result is withheld. ${blocked}`);
    if (text === undefined && !context) continue;
    outcome = withNotes(reworded(outcome, text ?? textOfOutcome(outcome)), context ? [context] : []);
    await hook.audit(call, "hook.changed", { tool: call.tool.name, text: text && digestOf(text), context });
  }
  return outcome;
}

export const aroundTools =
  (before: Hook[], after: Hook[], redactor: Redactor): ToolStage =>
  async (asked, next) => {
    const { blocked, call, notes } = await beforeTool(applying(before, asked), asked, redactor);
    if (!call) return { status: "refused", reason: blocked };
    const outcome = await next(call);
    const ran = outcome.status !== "refused" && outcome.status !== "waiting";
    return withNotes(ran ? await afterTool(applying(after, call), call, outcome) : outcome, notes);
  };

/** One no outweighs any yes. */
export const permissionRequest =
  (hooks: Hook[]): Reviewer =>
  async (call) => {
    let allowedBy: Hook | undefined;
    for (const hook of applying(hooks, call)) {
      const { blocked, allowed } = await hook.ask(call, factsOf(call));
      if (blocked) return { verdict: "deny", reason: blocked };
      if (allowed) allowedBy ??= hook;
    }
    return allowedBy && { verdict: "allow", reason: `Allowed by the hook ${allowedBy.name}.` };
  };
