import { z } from "zod";
import type { ChannelHost } from "../../core/chat/channel.ts";
import { jsonString } from "../kit/callback.ts";

const MAX_DIRECT_CHANNELS = 200;

const sessionSchema = z.object({ sessionId: z.string(), resumeURL: z.string(), sequence: z.int() });
export type Session = z.output<typeof sessionSchema>;

export type Memory = ReturnType<typeof createMemory>;

/** What outlives the process. */
export function createMemory(host: ChannelHost) {
  const cell = <T>(key: string, schema: z.ZodType<T>) => ({
    get: async () => jsonString(schema).safeParse(await host.recall(key)).data,
    set: (value: T | null) => host.remember(key, JSON.stringify(value)),
  });
  const directChannels = cell("direct_channels", z.array(z.string()));
  let noting = Promise.resolve();

  return {
    /** Its sequence is that of the last event stored, so that resuming replays the rest. */
    session: (botId: string) => cell(`${botId}:session`, sessionSchema),
    /** The newest message at the first connection. Nothing up to it was said to this program. */
    first: (botId: string) => cell(`${botId}:first`, z.string()),
    /** Every message up to this id is stored. */
    cursor: (botId: string) => cell(`${botId}:cursor`, z.string()),
    /** When the logins made so far will have been earned back. */
    loginsRepaidAtMs: cell("logins_repaid_at", z.number()),

    directChannels: async () => (await directChannels.get()) ?? [],
    /** Discord will not list a bot's direct chats, so those in use are noted, one at a time. */
    noteDirectChannel(id: string): Promise<void> {
      const note = async () => {
        const known = (await directChannels.get()) ?? [];
        if (known[0] !== id) await directChannels.set([...new Set([id, ...known])].slice(0, MAX_DIRECT_CHANNELS));
      };
      noting = noting.then(note, note);
      return noting;
    },
  };
}
