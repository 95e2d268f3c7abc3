import { setTimeout as sleep } from "node:timers/promises";
import { type Address, API_CHANNEL } from "../../core/chat/address.ts";
import { literal } from "../../core/chat/markdown.ts";
import type { MirrorLine } from "../../core/mirror/events.ts";
import { SECOND_MS } from "../../core/util/clock.ts";
import type { Client } from "../client/client.ts";

const RECENT_MESSAGES = 8;
const RECONNECT_MS = 2 * SECOND_MS;

interface Incident {
  title: string;
  severity: string;
  status: string;
  sessionId: string | null;
}

/** Shows where an incident stands and what was last said in it. `listen` goes on to show what others say. */
export async function joinIncident(client: Client, number: number, ownThread: string, show: (text: string) => void) {
  const { title, severity, status, sessionId } = await client.json<Incident>(`/api/incidents/${number}`);
  const isOwn = ({ channel, thread }: Address) => channel === API_CHANNEL && thread === ownThread;
  const left = new AbortController();
  let after = 0;
  let previous = "";

  function newsIn(line: MirrorLine): string[] {
    after = line.seq;
    if (line.sessionId !== sessionId) return [];
    if (line.type === "message.in") {
      return isOwn(line.from) ? [] : [`**${literal(line.actor.name)}:** ${literal(line.text)}`];
    }
    if (line.type !== "message.out" || line.kind === "relay") return [];
    const fields = line.card?.fields?.map(({ label, value }) => literal(`${label}: ${value}`)).join(" · ");
    const text = [line.card && `**${literal(line.card.title)}**`, fields, line.text].filter(Boolean).join("\n\n");
    // A message is recorded once for each chat that it goes to, the asker's first.
    const isRepeat = text === previous;
    previous = text;
    return isRepeat || isOwn(line.to) ? [] : [text];
  }

  const earlier: string[] = [];
  if (sessionId)
    for await (const line of client.lines<MirrorLine>(`/api/sessions/${sessionId}/mirror`))
      earlier.push(...newsIn(line));
  for (const text of earlier.slice(-RECENT_MESSAGES)) show(text);
  show(`**You are in #${number}: ${literal(title)}** (${severity}, ${status}). Its chats see what you say here.`);

  async function listen(): Promise<void> {
    while (!left.signal.aborted) {
      try {
        const path = `/api/events?types=message.in,message.out&after=${after}`;
        for await (const line of client.events<MirrorLine>(path, left.signal)) newsIn(line).forEach(show);
      } catch {
        // The server may be restarting. The next try resumes where this one stopped.
      }
      await sleep(RECONNECT_MS, undefined, { ref: false });
    }
  }
  return { listen: () => void listen(), leave: () => left.abort() };
}
