import { z } from "zod";
import type { ToolArgs } from "../../../core/tools/tool.ts";
import { parseShallow } from "../../../core/util/json.ts";
import type { ProcessResult } from "../../../core/util/process.ts";
import type { HookEvent } from "./config.ts";

const BLOCKING_EXIT_CODE = 2;
const NO_REASON = "It gave no reason.";

/** Claude Code's form, so that hooks written for it work here. `updatedText` is our own. */
const replySchema = z.object({
  continue: z.boolean().nullish(),
  stopReason: z.string().nullish(),
  decision: z.enum(["approve", "block"]).nullish(),
  reason: z.string().nullish(),
  hookSpecificOutput: z
    .object({
      permissionDecision: z.enum(["allow", "deny", "ask"]).nullish(),
      permissionDecisionReason: z.string().nullish(),
      updatedInput: z.record(z.string(), z.unknown()).nullish(),
      updatedText: z.string().nullish(),
      additionalContext: z.string().nullish(),
      decision: z
        .object({
          behavior: z.enum(["allow", "deny"]),
          message: z.string().nullish(),
          updatedInput: z.unknown().optional(),
        })
        .nullish(),
    })
    .nullish(),
});

/** What a hook wants. With nothing set, all goes on as it was. */
export interface Answer {
  blocked?: string;
  /** Only a person's approval will do. */
  needsApproval?: string;
  /** It answers a permission request with yes. */
  allowed?: boolean;
  args?: ToolArgs;
  /** In place of the prompt, the result or the answer. */
  text?: string;
  /** To add for the model. */
  context?: string;
}

/** Throws when the hook failed or cannot be understood. */
export function readAnswer(event: HookEvent, { exitCode, killedBy, stdout, stderr }: ProcessResult): Answer {
  const complaint = stderr.text.trim();
  if (exitCode === BLOCKING_EXIT_CODE) return { blocked: complaint || NO_REASON };
  if (exitCode !== 0) {
    throw new Error(
      `It ${killedBy ? `was ended by ${killedBy}` : `exited with code ${exitCode}`}. ${complaint}`.trim(),
    );
  }
  if (stdout.omittedBytes > 0) throw new Error("It printed too much.");
  const printed = stdout.text.trim();
  if (!printed) return {};
  if (printed.startsWith("{") || event === "PreToolUse") return answerOf(event, parseReply(printed));
  return event === "SessionStart" || event === "UserPromptSubmit" ? { context: printed } : {};
}

function parseReply(printed: string): z.output<typeof replySchema> {
  try {
    return replySchema.parse(parseShallow(printed));
  } catch (error) {
    // The parser's own message quotes a piece of the text, which may be too short a part of a secret to be masked.
    const detail = error instanceof z.ZodError ? z.prettifyError(error) : "Print one JSON object, or nothing.";
    throw new Error(`Its output is not a valid reply. ${detail}`);
  }
}

function answerOf(event: HookEvent, reply: z.output<typeof replySchema>): Answer {
  const { permissionDecision, permissionDecisionReason, decision, ...changes } = reply.hookSpecificOutput ?? {};
  const reason = permissionDecisionReason || decision?.message || reply.reason || reply.stopReason || NO_REASON;
  // Blocking a stop means going on, which is the opposite of `continue: false`.
  if (reply.continue === false) return event === "Stop" ? {} : { blocked: reason };
  if (reply.decision === "block" || permissionDecision === "deny" || decision?.behavior === "deny") {
    return { blocked: reason };
  }
  return {
    needsApproval: permissionDecision === "ask" ? reason : undefined,
    // A yes to other arguments is no yes to these.
    allowed: decision?.behavior === "allow" && !decision.updatedInput,
    args: changes.updatedInput ?? undefined,
    text: changes.updatedText ?? undefined,
    context: changes.additionalContext ?? undefined,
  };
}
