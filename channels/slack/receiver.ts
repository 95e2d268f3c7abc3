import { z } from "zod";
import { ChannelError, type ChannelHost, type Inbound } from "../../core/chat/channel.ts";
import { SECOND_MS } from "../../core/util/clock.ts";
import { nameFinder } from "../kit/names.ts";
import type { Api } from "./api.ts";
import { fromMessage, fromPress, messageSchema, pressSchema, writtenByPerson } from "./inbound.ts";

const IDENTITY_TIMEOUT_MS = 10 * SECOND_MS;

/** What both modes deliver: an event or an interaction. */
export const payloadSchema = z.looseObject({ type: z.string(), event: z.unknown().optional() });
export type Payload = z.output<typeof payloadSchema>;

/** Resolves once the payload may be acknowledged: it is stored, or of no use. */
export type Receive = (payload: Payload) => Promise<void>;

const userInfo = z.object({
  user: z.object({ name: z.string(), profile: z.object({ display_name: z.string().optional() }).optional() }),
});

export function createReceiver(api: Api, host: ChannelHost): Receive {
  let botUser: string | undefined;
  const nameOf = nameFinder("Slack", host, async (id, signal) => {
    const { user } = await api.call(userInfo, signal, (slack) => slack.users.info({ user: id }));
    return user.profile?.display_name || user.name;
  });

  function wellFormed<T>(schema: z.ZodType<T>, value: unknown): T | undefined {
    const { success, data } = schema.safeParse(value);
    if (!success) host.log.warn("Skipped a malformed event from Slack");
    return data;
  }

  async function read(payload: Payload): Promise<Inbound | undefined> {
    if (payload.type === "block_actions") {
      const press = wellFormed(pressSchema, payload);
      return press && fromPress(press);
    }
    if (!writtenByPerson.safeParse(payload.event).success) return undefined;
    const message = wellFormed(messageSchema, payload.event);
    if (!message) return undefined;
    botUser ??= (await api.me(AbortSignal.timeout(IDENTITY_TIMEOUT_MS))).user_id;
    // Slackbot's reminders and canned replies have no bot_id.
    return message.user === botUser || message.user === "USLACKBOT" ? undefined : fromMessage(message, botUser);
  }

  return async (payload) => {
    if (payload.type === "app_rate_limited") {
      const message = "Slack is dropping events, past 30,000 an hour; remove the bot from busy channels.";
      return host.report(new ChannelError("rate_limited", message));
    }
    const message = await read(payload);
    if (message) await host.receive({ ...message, userName: await nameOf(message.user) });
  };
}
