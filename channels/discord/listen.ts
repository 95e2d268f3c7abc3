import { GatewayDispatchEvents as Event, type GatewayDispatchPayload, Routes } from "discord-api-types/v10";
import { z } from "zod";
import { ChannelError, type ChannelHost } from "../../core/chat/channel.ts";
import { type Clock, formatDuration, MINUTE_MS, SECOND_MS } from "../../core/util/clock.ts";
import { holdConnection } from "../kit/connection.ts";
import { type Api, PLATFORM } from "./api.ts";
import { backfill } from "./backfill.ts";
import { createInbox } from "./inbound.ts";
import type { Memory, Session } from "./memory.ts";
import { messageSchema, pressSchema, readySchema, withId } from "./payloads.ts";
import { openRelay } from "./relay.ts";
import type { DiscordSettings } from "./settings.ts";
import { type Ending, openShard } from "./shard.ts";

const gatewaySchema = z.object({
  url: z.url({ protocol: /^wss?$/ }),
  session_start_limit: z.object({ remaining: z.number(), reset_after: z.number() }),
});

/** Resumes from the last event stored. Where Discord no longer can, logs in afresh and reads the gap from history. */
export function listener(api: Api, memory: Memory, { token, proxy }: DiscordSettings, host: ChannelHost) {
  return holdConnection(PLATFORM, async ({ signal, opened, inTurn, handled, end }) => {
    const { id: botId } = await api.get("/users/@me", withId, { signal });
    const gateway = await api.get(Routes.gatewayBot(), gatewaySchema, { signal });
    const saved = memory.session(botId);
    const resume = await saved.get();
    if (!resume) await spendLogin(memory, host.clock, gateway.session_start_limit);
    const inbox = createInbox(api, memory, host, botId, signal);

    let ending: Ending | undefined;
    function onEnd(how: Ending): void {
      ending ??= how;
      end(how.failure);
    }

    async function store({ t, d }: GatewayDispatchPayload): Promise<void> {
      if (t === Event.Ready) await backfill({ api, memory, inbox, log: host.log, signal }, readySchema.parse(d));
      if (t !== Event.MessageCreate) return;
      const message = messageSchema.safeParse(d).data;
      if (!message) return host.log.warn("Skipped a malformed message from Discord");
      await inbox.storeMessage(message);
      await memory.cursor(botId).set(message.id);
    }

    function onEvent(event: GatewayDispatchPayload, session: Session): void {
      // A press must be answered within 3 s, so it does not wait its turn behind a backfill.
      const press = event.t === Event.InteractionCreate ? pressSchema.safeParse(event.d).data : undefined;
      const pressed = press && inbox.storePress(press);
      pressed?.catch(end);
      inTurn(async () => {
        await (pressed ?? store(event));
        await saved.set(session);
        if (event.t === Event.Ready || event.t === Event.Resumed) opened();
      });
    }

    const url = resume?.resumeURL ?? gateway.url;
    const relay = proxy ? await openRelay(url, proxy, (failure) => onEnd({ failure, sessionLost: true })) : undefined;
    if (signal.aborted) return () => void relay?.close();
    const closeShard = openShard({ url: relay?.url ?? url, token, resume, log: host.log, onEvent, onEnd });

    return async (failure) => {
      // Closing makes the SDK tell of an ending too, which says nothing about the session.
      const sessionLost = ending?.sessionLost && ending.failure === failure;
      await closeShard();
      relay?.close();
      await handled();
      if (sessionLost) await saved.set(null);
    };
  });
}

/** Together these allow 490 logins a day. At 1,000 Discord resets the bot's token. */
const BURST = 10;
const EARNED_EVERY_MS = 3 * MINUTE_MS;
/** Left untouched, in case another program uses the same token. */
const RESERVE = 50;

/** Accounts for one login ("identify") before it is made, so that a crash cannot hide it; or says how long to wait. */
async function spendLogin(
  { loginsRepaidAtMs }: Memory,
  clock: Clock,
  allowance: { remaining: number; reset_after: number },
): Promise<void> {
  if (allowance.remaining <= RESERVE) {
    throw holdOff(
      `only ${allowance.remaining} are left today; stop any other user of this token`,
      allowance.reset_after,
    );
  }
  const nowMs = clock.now().getTime();
  const owedMs = Math.max(0, ((await loginsRepaidAtMs.get()) ?? 0) - nowMs) + EARNED_EVERY_MS;
  const waitMs = owedMs - BURST * EARNED_EVERY_MS;
  if (waitMs > 0) throw holdOff("there were too many lately; the log says why the earlier ones ended", waitMs);
  await loginsRepaidAtMs.set(nowMs + owedMs);
}

function holdOff(reason: string, retryAfterMs: number): ChannelError {
  const wait = formatDuration(Math.ceil(retryAfterMs / SECOND_MS) * SECOND_MS);
  return new ChannelError("rate_limited", `The next login to Discord waits ${wait}: ${reason}.`, { retryAfterMs });
}
