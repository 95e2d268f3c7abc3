import type { AgentContext, PermissionOption, RequestPermissionRequest, SessionUpdate } from "@agentclientprotocol/sdk";
import { describeRequest } from "../../turn/calls.ts";
import type { Viewer } from "../../turn/turn.ts";
import { asContent, asToolCall, chunk } from "./updates.ts";

/** There is no "always": each change is approved by itself. */
const OPTIONS: PermissionOption[] = [
  { optionId: "approve", name: "Approve", kind: "allow_once" },
  { optionId: "deny", name: "Deny", kind: "reject_once" },
];

/** The SDK sends in order. A send fails only when the editor has gone, which ends its turns by itself. */
export const tell = (editor: AgentContext, sessionId: string, update: SessionUpdate): Promise<void> =>
  editor.notify("session/update", { sessionId, update }).catch(() => {});

export function viewerOf(editor: AgentContext, sessionId: string, cancel: () => void): Viewer {
  const announced = new Set<string>();
  return {
    text: (delta) => void tell(editor, sessionId, chunk("agent", delta)),
    call(call) {
      const toolCall = asToolCall(call);
      if (announced.has(call.id)) void tell(editor, sessionId, { sessionUpdate: "tool_call_update", ...toolCall });
      else void tell(editor, sessionId, { sessionUpdate: "tool_call", ...toolCall });
      announced.add(call.id);
    },
    async decide(approval, call, moot) {
      const toolCall = { ...asToolCall(call), kind: "execute" as const, content: asContent(describeRequest(approval)) };
      const request: RequestPermissionRequest = { sessionId, toolCall, options: OPTIONS };
      const answer = await editor
        .request("session/request_permission", request, { cancellationSignal: moot })
        // An editor that cannot ask leaves the request to be decided elsewhere.
        .catch(() => undefined);
      if (!answer || moot.aborted) return undefined;
      if (answer.outcome.outcome === "cancelled") return void cancel();
      return answer.outcome.optionId === "approve" ? "approve" : "deny";
    },
  };
}
