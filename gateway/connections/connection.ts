import { and, eq } from "drizzle-orm";
import type { PlatformCapabilities } from "../../core/chat/capabilities.ts";
import type { Channel, ChannelHost } from "../../core/chat/channel.ts";
import type { ChannelSettings } from "../../core/chat/channel-settings.ts";
import { TooFast } from "../../core/net/rate-limits.ts";
import type { Runtime } from "../../core/runtime/runtime.ts";
import type { Arrival } from "../arrival.ts";
import { narrow } from "../render/narrow.ts";
import { watchForFloods } from "./floods.ts";
import { Health } from "./health.ts";
import { channelMemory } from "./tables.ts";

export interface ChannelEntry {
  id: string;
  settings: ChannelSettings;
  callbackUrl?: string;
  open(host: ChannelHost): Promise<Channel>;
}

/** An opened channel, as the rest of the gateway uses it. */
export interface Connection {
  id: string;
  settings: ChannelSettings;
  channel: Channel;
  /** The platform's, narrowed by the config. */
  capabilities: PlatformCapabilities;
  health: Health;
}

/** By the channel's id. */
export type Connections = ReadonlyMap<string, Connection>;

export async function openConnection(
  runtime: Runtime,
  { id, settings, callbackUrl, open }: ChannelEntry,
  receive: (arrival: Arrival) => Promise<unknown>,
): Promise<Connection> {
  const { db, clock, log, addSecret } = runtime;
  const health = new Health(runtime, id);
  const waitFor = watchForFloods(runtime, settings.messages_per_minute);
  const channel: Channel = await open({
    id,
    clock,
    log: log.child({ channel: id }),
    callbackUrl,
    addSecret,
    async receive(message) {
      const arrival = { ...message, channel: id, settings, capabilities, readsThreadRoots: !!channel.readThreadRoot };
      const waitSeconds = await waitFor(arrival);
      if (waitSeconds === 0) await receive(arrival);
      else if (channel.sendersRetry) {
        const limit = `One user may send ${settings.messages_per_minute} messages a minute.`;
        const remedy = `Send this again in ${waitSeconds} s, or raise messages_per_minute under [channels.${id}].`;
        throw new TooFast(`${limit} ${remedy}`, waitSeconds);
      }
      health.set("reported", "ok");
    },
    report: (fault) => health.fail("reported", fault),
    async recall(key) {
      const where = and(eq(channelMemory.channel, id), eq(channelMemory.key, key));
      return (await db.select().from(channelMemory).where(where))[0]?.value;
    },
    async remember(key, value) {
      await db
        .insert(channelMemory)
        .values({ channel: id, key, value })
        .onConflictDoUpdate({ target: [channelMemory.channel, channelMemory.key], set: { value } });
    },
  });
  const capabilities = narrow(channel.capabilities, settings);
  return { id, settings, channel, capabilities, health };
}
