// A scripted ACP agent on the official SDK. The last block of a prompt says what it does. Run as a program, it serves stdio.
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { Readable, Writable } from "node:stream";
import { fileURLToPath } from "node:url";
import { agent, ndJsonStream, PROTOCOL_VERSION } from "@agentclientprotocol/sdk";

const OPTIONS = ["allow_always", "allow_once", "reject_always", "reject_once"].map((kind) => ({
  optionId: kind,
  name: kind,
  kind,
}));

export function scriptedAgent() {
  let folder = "";
  let spentUsd = 0;
  let cancel = () => {};
  const note = (event) => appendFileSync(join(folder, "diary"), `${JSON.stringify({ pid: process.pid, ...event })}\n`);

  async function takeTurn({ params: { sessionId, prompt }, client }) {
    const text = prompt.map((block) => block.text).join("\n");
    const order = text.includes("You were restarted") ? text : prompt.at(-1).text;
    const send = (update) => client.notify("session/update", { sessionId, update });
    const say = (words) => send({ sessionUpdate: "agent_message_chunk", content: { type: "text", text: words } });
    const cancelled = new Promise((resolve) => {
      cancel = resolve;
    });
    note({ prompt: text });

    if (order.includes("die at once")) process.exit(3);
    if (order.includes("overspend")) {
      spentUsd += 100;
      await send({ sessionUpdate: "usage_update", used: 1, size: 9, cost: { amount: spentUsd, currency: "USD" } });
    }
    if (order.includes("ignore everything")) await new Promise(() => {});
    if (/dawdle|overspend/.test(order)) return cancelled.then(() => ({ stopReason: "cancelled" }));

    const toolCallId = "call";
    const finish = (status, words) => {
      const content = [{ type: "content", content: { type: "text", text: words } }];
      return send({ sessionUpdate: "tool_call_update", toolCallId, status, content });
    };
    if (order.includes("fix")) {
      await say("I will raise the pool size. ");
      const content = [{ type: "diff", path: "pool.toml", oldText: "size = 5\n", newText: "size = 50\n" }];
      await send({ sessionUpdate: "tool_call", toolCallId, title: "Edit pool.toml", kind: "edit", content });
      const options = order.includes("for good") ? OPTIONS.filter(({ kind }) => kind !== "allow_once") : OPTIONS;
      const toolCall = { toolCallId, rawInput: { size: 50 } };
      const { outcome } = await client.request("session/request_permission", { sessionId, toolCall, options });
      note({ answer: outcome.optionId ?? outcome.outcome });
      if (outcome.outcome === "cancelled") return { stopReason: "cancelled" };
      const isAllowed = outcome.optionId.startsWith("allow");
      if (isAllowed && order.includes("slowly") && !order.includes("You were restarted")) await cancelled;
      await finish(isAllowed ? "completed" : "failed", isAllowed ? "Edited" : "Not allowed");
      await say(isAllowed ? "The fix is ready." : "I left it alone.");
    } else if (order.includes("environment")) {
      await send({ sessionUpdate: "tool_call", toolCallId, title: "Print variables", kind: "read" });
      await finish("completed", `The key is ${process.env.CODER_KEY}`);
      await say(`I have ${Object.keys(process.env).join(" ")} and the key ${process.env.CODER_KEY} too`);
    } else {
      await say("Hello from the coder.");
    }
    return { stopReason: "end_turn", usage: { inputTokens: 100, outputTokens: 20, totalTokens: 120 } };
  }

  return agent()
    .onRequest("initialize", () => ({ protocolVersion: PROTOCOL_VERSION }))
    .onRequest("authenticate", ({ params }) => {
      if (params.methodId !== "api-key") throw new Error("no such method");
      return {};
    })
    .onRequest("session/new", ({ params }) => {
      folder = params.cwd;
      return { sessionId: "only" };
    })
    .onRequest("session/set_mode", ({ params }) => {
      note({ mode: params.modeId });
      return {};
    })
    .onRequest("session/prompt", takeTurn)
    .onNotification("session/cancel", () => {
      note({ cancelled: true });
      cancel();
    });
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  scriptedAgent().connect(ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin)));
}
