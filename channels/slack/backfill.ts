import { setTimeout as sleep } from "node:timers/promises";
import type { WebClient } from "@slack/web-api";
import { z } from "zod";
import { ChannelError, type ChannelHost, isRefusal } from "../../core/chat/channel.ts";
import { DAY_MS, MINUTE_MS, SECOND_MS } from "../../core/util/clock.ts";
import { jsonString } from "../kit/callback.ts";
import type { Api } from "./api.ts";
import type { Payload, Receive } from "./receiver.ts";

const KEY = "heard";
/** Listing the bot's conversations takes four more scopes, so those in use are noted. Slack allows 50 reads a minute. */
const MOST_CHANNELS = 40;
const PAGE_SIZE = 200;
/** Events come out of order, and Slack's clock is not ours. */
const OVERLAP_MS = MINUTE_MS;
/** A busy channel need not cost a write for each message. */
const NOTE_EVERY_MS = 10 * SECOND_MS;
const LONGEST_GAP_MS = DAY_MS;

const heardSchema = jsonString(z.object({ firstMs: z.number(), untilMs: z.number(), channels: z.array(z.string()) }));
const inChannel = z.object({ event: z.object({ channel: z.string() }) });
const pageSchema = z.object({
  messages: z.array(z.looseObject({ ts: z.string(), latest_reply: z.string().optional() })),
  response_metadata: z.object({ next_cursor: z.string().optional() }).optional(),
});

type Heard = z.output<typeof heardSchema>;
type Message = z.output<typeof pageSchema>["messages"][number];
type Ask = (slack: WebClient, cursor: string | undefined) => Promise<unknown>;

const msOf = (ts = "0"): number => Number(ts) * SECOND_MS;

/** Slack retries an event for only minutes, so a longer gap is read from history. The gateway drops what it has. */
export function createBackfill(api: Api, receive: Receive, host: ChannelHost) {
  const nowMs = () => host.clock.now().getTime();
  const recall = async () => heardSchema.safeParse(await host.recall(KEY)).data;
  let noted = { channel: "", atMs: 0 };
  let changing = Promise.resolve();
  /** Until the gap is read, what is heard must not hide it. */
  let hasGap = true;

  function change(how: (heard: Heard) => Partial<Heard>): Promise<void> {
    const store = async () => {
      const heard = (await recall()) ?? { firstMs: nowMs(), untilMs: nowMs(), channels: [] };
      await host.remember(KEY, JSON.stringify({ ...heard, ...how(heard) }));
    };
    changing = changing.then(store, store);
    return changing;
  }

  /** Pages on while the last message is newer than `afterMs`. Skips what the bot may no longer read. */
  async function read(ask: Ask, afterMs: number, signal: AbortSignal, cursor?: string): Promise<Message[]> {
    try {
      const { messages, response_metadata } = await api.call(pageSchema, signal, (slack) => ask(slack, cursor));
      const next = msOf(messages.at(-1)?.ts) > afterMs && response_metadata?.next_cursor;
      return next ? [...messages, ...(await read(ask, afterMs, signal, next))] : messages;
    } catch (error) {
      if (isRefusal(error)) {
        host.log.warn({ err: error }, "Could not read what was missed in one chat");
        return [];
      }
      if (!(error instanceof ChannelError && error.retryAfterMs)) throw error;
      await sleep(error.retryAfterMs, undefined, { signal });
      return read(ask, afterMs, signal, cursor);
    }
  }

  /** History has no replies, but a message tells when its thread last had one. So older messages are looked at too. */
  async function missedIn(channel: string, afterMs: number, signal: AbortSignal): Promise<Message[]> {
    const history: Ask = (slack, cursor) => slack.conversations.history({ channel, cursor, limit: PAGE_SIZE });
    const messages = await read(history, afterMs, signal);
    const oldest = (afterMs / SECOND_MS).toFixed(6);
    for (const { ts } of messages.filter(({ latest_reply }) => msOf(latest_reply) > afterMs)) {
      const replies: Ask = (slack, cursor) =>
        slack.conversations.replies({ channel, ts, oldest, cursor, limit: PAGE_SIZE });
      messages.push(...(await read(replies, 0, signal)));
    }
    return messages.filter(({ ts }) => msOf(ts) > afterMs).sort((a, b) => msOf(a.ts) - msOf(b.ts));
  }

  return {
    /** Call it once an event is stored. */
    async note(payload: Payload): Promise<void> {
      const channel = inChannel.safeParse(payload).data?.event.channel;
      if (!channel || (channel === noted.channel && nowMs() - noted.atMs < NOTE_EVERY_MS)) return;
      noted = { channel, atMs: nowMs() };
      const reached = !hasGap && { untilMs: nowMs() };
      await change(({ channels }) => ({
        ...reached,
        channels: [...new Set([channel, ...channels])].slice(0, MOST_CHANNELS),
      }));
    },

    /** Call it when events may have been missed. */
    markGap(): void {
      hasGap = true;
    },

    /** Call it once events arrive again. */
    async fillGap(signal: AbortSignal): Promise<void> {
      if (!hasGap) return;
      const startedMs = nowMs();
      const { firstMs = startedMs, untilMs = startedMs, channels = [] } = (await recall()) ?? {};
      // What was said before the first connection was not said to this program.
      const afterMs = Math.max(firstMs, untilMs - OVERLAP_MS, startedMs - LONGEST_GAP_MS);
      for (const channel of channels) {
        for (const message of await missedIn(channel, afterMs, signal)) {
          await receive({ type: "event_callback", event: { ...message, channel } });
        }
      }
      signal.throwIfAborted();
      await change(() => ({ untilMs: startedMs }));
      hasGap = false;
    },
  };
}
