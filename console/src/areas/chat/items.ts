import type { MirrorLine } from "../../api/schema.ts";
import type { Heard } from "./completions.ts";

/** One thing in a conversation, whether it is stored or still streaming. */
export type Item = { key: string } & (
  | { kind: "question"; text: string; by?: MirrorLine["actor"] }
  | ({ kind: "answer"; text: string } & Pick<MirrorLine, "card" | "image">)
  | { kind: "step"; tool: string; args: unknown; status: string; result?: string; durationMs?: number }
  | { kind: "approval"; id: string; state: string }
);

/** Relays repeat what is in the session already, and a request for approval has a card of its own. */
const UNSHOWN = ["relay", "approval"];

function resultOf({ outcome }: MirrorLine) {
  if (outcome?.status === "ok") return outcome.evidence.text;
  return outcome?.status === "empty" ? outcome.searched : outcome?.reason;
}

export function storedItems(lines: MirrorLine[]): Item[] {
  const items = new Map<string, Item>();
  const firstChats = new Map<string, string>();
  for (const line of lines) {
    const { type, id = "", kind = "", text = "", tool = "", state = "", args, card, image, durationMs } = line;
    const key = type === "approval.changed" ? id : String(line.seq);
    if (type === "message.in") items.set(key, { key, kind: "question", text, by: line.actor });
    if (type === "approval.changed") items.set(key, { key, kind: "approval", id, state });
    if (type === "tool.finished" && line.outcome?.status !== "waiting") {
      items.set(key, {
        key,
        kind: "step",
        tool,
        args,
        status: line.outcome?.status ?? "",
        result: resultOf(line),
        durationMs,
      });
    }
    if (type === "message.out" && !UNSHOWN.includes(kind)) {
      // The copies for several chats share their instant, and those for the first chat stand for all.
      const [posting, chat] = [`${line.at} ${kind}`, `${line.to?.channel}:${line.to?.chat}`];
      if (!firstChats.has(posting)) firstChats.set(posting, chat);
      if (firstChats.get(posting) === chat) items.set(key, { key, kind: "answer", text, card, image });
    }
  }
  return [...items.values()];
}

export function withHeard(items: Item[], heard: Heard): Item[] {
  const last = items.at(-1);
  switch (heard.kind) {
    case "text":
      return last?.kind === "answer"
        ? items.with(-1, { ...last, text: last.text + heard.delta })
        : [...items, { key: `text ${items.length}`, kind: "answer", text: heard.delta }];
    case "tool":
      return [...items, { key: heard.callId, kind: "step", tool: heard.name, args: heard.args, status: "running" }];
    case "tool_end":
      return items.map((item) =>
        item.key === heard.callId ? { ...item, status: heard.status, result: heard.summary } : item,
      );
    default:
      return items;
  }
}

/** Whether a run has begun and not ended, such as an investigation or what follows an approval. */
export function isWorking(lines: MirrorLine[]): boolean {
  const ended = new Set(lines.flatMap(({ type, runId }) => (type === "run.ended" ? runId : [])));
  return lines.some(({ type, runId }) => type === "run.started" && !ended.has(runId));
}
