import { setTimeout as sleep } from "node:timers/promises";
import { ChannelType, Routes } from "discord-api-types/v10";
import { z } from "zod";
import { ChannelError, isRefusal } from "../../core/chat/channel.ts";
import { MINUTE_MS } from "../../core/util/clock.ts";
import type { Log } from "../../core/util/log.ts";
import type { Api } from "./api.ts";
import type { Inbox } from "./inbound.ts";
import type { Memory } from "./memory.ts";
import { channelSchema, type DiscordChannel, messageSchema, type readySchema } from "./payloads.ts";

const PAGE_SIZE = 100;
/** Messages can be announced out of order, so the last minute is read again. An id's time starts at its bit 22. */
const OVERLAP = BigInt(MINUTE_MS) << 22n;
/** Their messages are in their threads. */
const FORUMS = [ChannelType.GuildForum, ChannelType.GuildMedia];

const channelList = z.array(channelSchema);
// biome-ignore lint/complexity/useMathMinMax: Math.max takes no bigint
const newest = (ids: bigint[]): bigint => ids.reduce((a, b) => (a > b ? a : b));
const lastIdIn = ({ last_message_id }: DiscordChannel): bigint => BigInt(last_message_id ?? 0);

/** Stores what was said since the cursor in every channel, active thread and known direct chat. */
export async function backfill(
  { api, memory, inbox, log, signal }: { api: Api; memory: Memory; inbox: Inbox; log: Log; signal: AbortSignal },
  { user: bot, guilds }: z.output<typeof readySchema>,
): Promise<void> {
  /** Skips what the bot may not read. Waits out a rate limit, since starting over would cost a login. */
  async function read<T>(request: () => Promise<T>): Promise<T | undefined> {
    try {
      return await request();
    } catch (error) {
      if (isRefusal(error)) return void log.warn({ err: error }, "Could not read what was missed in one place");
      if (!(error instanceof ChannelError && error.retryAfterMs !== undefined)) throw error;
      await sleep(error.retryAfterMs, undefined, { signal });
      return read(request);
    }
  }

  async function storeHistory(channelId: string, after: string): Promise<void> {
    const query = new URLSearchParams({ after, limit: String(PAGE_SIZE) });
    const page = await read(() =>
      api.get(Routes.channelMessages(channelId), z.array(messageSchema), { query, signal }),
    );
    const oldestFirst = (page ?? []).sort((a, b) => Number(BigInt(a.id) - BigInt(b.id)));
    for (const message of oldestFirst) await read(() => inbox.storeMessage(message));
    const lastOfFullPage = oldestFirst[PAGE_SIZE - 1];
    if (lastOfFullPage) await storeHistory(channelId, lastOfFullPage.id);
  }

  const channels: DiscordChannel[] = [];
  for (const { id } of guilds) {
    const listed = await read(() => api.get(Routes.guildChannels(id), channelList, { signal }));
    const active = await read(() =>
      api.get(Routes.guildActiveThreads(id), z.object({ threads: channelList }), { signal }),
    );
    channels.push(...(listed ?? []).filter(({ type }) => !FORUMS.includes(type)), ...(active?.threads ?? []));
  }
  const latest = newest([BigInt(bot.id), ...channels.map(lastIdIn)]);

  const first = BigInt((await memory.first(bot.id).get()) ?? latest);
  await memory.first(bot.id).set(String(first));
  const cursor = BigInt((await memory.cursor(bot.id).get()) ?? 0);
  const after = newest([first, cursor - OVERLAP]);

  const changed = channels.filter((channel) => lastIdIn(channel) > after).map(({ id }) => id);
  for (const id of [...changed, ...(await memory.directChannels())]) await storeHistory(id, String(after));
  await memory.cursor(bot.id).set(String(newest([latest, cursor])));
}
