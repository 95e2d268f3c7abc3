import { showArgs } from "../../core/approvals/cards.ts";
import { plainWords } from "../../core/chat/keyboard.ts";
import { inlineCode } from "../../core/chat/markdown.ts";
import { splitCommand } from "../../core/commands/command.ts";
import { describeOutcome, type ToolArgs, type ToolOutcome } from "../../core/tools/tool.ts";
import { clip, clipMiddle, oneLine } from "../../core/util/text.ts";
import type { RunEvent } from "../../gateway/api/follow.ts";
import type { ApprovalView } from "../../gateway/api/record.ts";

const LONGEST_TITLE = 200;
const LONGEST_RESULT = 3000;

/** A tool call as a person watches it. The same `id` is told again each time it changes. */
export interface Call {
  id: string;
  tool: string;
  args: ToolArgs;
  status: "running" | ToolOutcome["status"];
  result?: string;
  /** The request that it waits for, or waited for. */
  approvalId?: string;
}

export const titleOf = ({ tool, args }: Pick<Call, "tool" | "args">): string =>
  clip(Object.keys(args).length > 0 ? `${tool} ${showArgs(args, 0)}` : tool, LONGEST_TITLE);

export const stillOpen = (approval: ApprovalView): string =>
  `${inlineCode(titleOf(approval))} waits for an operator to send \`/approve ${approval.id}\` or \`/deny ${approval.id}\`.`;

/** All that a person needs to decide, as plain text. The arguments are never cut. */
export function describeRequest({ tool, args, runOn, host, concern, approversNeeded }: ApprovalView): string {
  const lines = [
    `${tool} ${showArgs(args)}`,
    `Runs on: ${runOn ? `a worker labelled ${runOn}` : (host ?? "any worker")}`,
    approversNeeded > 1 && "Needs: two different operators",
    concern && `Why ask: ${oneLine(concern)}`,
  ];
  return lines.filter(Boolean).join("\n");
}

export const endOf = (outcome: ToolOutcome) => ({
  status: outcome.status,
  result: clipMiddle(describeOutcome(outcome), LONGEST_RESULT),
});

/** The calls of a turn that have not ended. Live news of one may be lost, so any step can be the first heard. */
export class OpenCalls {
  readonly #open = new Map<string, Call>();
  readonly #onChange: (call: Call) => void;

  constructor(onChange: (call: Call) => void) {
    this.#onChange = onChange;
  }

  hear(event: RunEvent): void {
    if (event.kind === "tool" && event.callId) {
      this.tell({ id: event.callId, tool: event.name, args: event.args ?? {}, status: "running" });
    }
    if (event.kind === "tool_end") {
      const { callId: id, name: tool, status, summary } = event;
      this.tell({ id, tool, args: {}, ...this.#open.get(id), status, result: summary });
    }
  }

  /** Writes are proposed one at a time, so a request belongs to the oldest open call of its tool. */
  awaiting({ id: approvalId, tool, args }: ApprovalView): Call {
    const proposed = [...this.#open.values()].find((call) => call.tool === tool && !call.approvalId);
    return this.tell({ id: proposed?.id ?? approvalId, tool, args, status: "waiting", approvalId });
  }

  tell(call: Call): Call {
    if (call.status === "running" || call.status === "waiting") this.#open.set(call.id, call);
    else this.#open.delete(call.id);
    this.#onChange(call);
    return call;
  }

  /** Leaves nothing spinning. A call that waited for no approval, such as a delegation, is over when its run is. */
  close(wasAnswered: boolean, hasOpenRequests: boolean): void {
    for (const call of [...this.#open.values()]) {
      if (call.status === "waiting" && hasOpenRequests) continue;
      const brokenOff = call.status === "waiting" ? "refused" : "unknown";
      this.tell({ ...call, status: wasAnswered ? "ok" : brokenOff, result: undefined });
    }
  }
}

/** The id of the request for approval that a message decides, if it does. */
export function decidedBy(text: string): string | undefined {
  const { name = "", args = "" } = splitCommand(text.trim()) ?? {};
  if (!["approve", "deny"].includes(name)) return undefined;
  return /^(?:#\d+\s*)?([a-z\d-]+)$/i.exec(plainWords(args))?.[1]?.toLowerCase();
}
