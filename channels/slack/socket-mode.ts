import { SocketModeClient } from "@slack/socket-mode";
import { z } from "zod";
import type { ChannelHost } from "../../core/chat/channel.ts";
import { withSignal } from "../../core/util/abort.ts";
import { SECOND_MS } from "../../core/util/clock.ts";
import { jsonString } from "../kit/callback.ts";
import { holdConnection } from "../kit/connection.ts";
import { proxyDispatcher } from "../kit/proxy.ts";
import { type Api, silentLogger } from "./api.ts";
import { createBackfill } from "./backfill.ts";
import { failureOf } from "./failures.ts";
import { payloadSchema, type Receive } from "./receiver.ts";
import type { SlackSettings } from "./settings.ts";

const HELLO_TIMEOUT_MS = 30 * SECOND_MS;

const frameSchema = jsonString(z.object({ type: z.string(), reason: z.string().optional() }));

interface Envelope {
  body: unknown;
  ack(): Promise<void>;
}

/** The stock client ends the process on a frame such as `null`, and when asked to leave drops pending acknowledgements. */
class GuardedClient extends SocketModeClient {
  protected override async onWebSocketMessage(...received: Parameters<SocketModeClient["onWebSocketMessage"]>) {
    const frame = frameSchema.safeParse(received[0]).data;
    if (!frame) this.emit("malformed");
    else if (frame.type === "disconnect") this.emit("dismissed", frame.reason);
    else await super.onWebSocketMessage(...received);
  }
}

/** Bolt's own receiver acknowledges before any listener runs, so this stands on the client beneath it. */
export async function socketListener(api: Api, receive: Receive, settings: SlackSettings, host: ChannelHost) {
  const { log } = host;
  const backfill = createBackfill(api, receive, host);
  const dispatcher = await proxyDispatcher(settings.proxy);

  async function store({ body, ack }: Envelope): Promise<void> {
    try {
      const payload = payloadSchema.safeParse(body).data;
      if (payload) await receive(payload);
      await ack();
      if (payload)
        void backfill.note(payload).catch((err) => log.warn({ err }, "Could not note how far Slack was heard"));
    } catch (err) {
      backfill.markGap();
      log.warn({ err }, "Left an event unacknowledged, for Slack to send again");
    }
  }

  /** Closes the connection that Slack has dismissed. It is heard until the next is open, so that nothing falls between. */
  let closeDismissed: (() => Promise<void>) | undefined;

  return holdConnection("Slack", async ({ signal, opened, openWithin, inTurn, handled, end, lose }) => {
    // The socket opens with the other token, and would look healthy while no answer could be sent.
    await api.me(signal).catch((error) => {
      backfill.markGap();
      throw error;
    });
    signal.throwIfAborted();
    const client = new GuardedClient({
      appToken: settings.app_token ?? "",
      clientOptions: api.clientOptions(signal),
      dispatcher,
      logger: silentLogger,
      clientPingTimeout: 2 * settings.heartbeat,
      // A reconnection of its own that fails is an unhandled rejection.
      autoReconnectEnabled: false,
    });

    openWithin(HELLO_TIMEOUT_MS);
    const broken = new AbortController();
    client.on("slack_event", (envelope: Envelope) => inTurn(() => store(envelope)));
    client.on("malformed", () => log.warn("Skipped a malformed frame from Slack"));
    client.on("dismissed", (reason) =>
      reason === "link_disabled" ? lose("has Socket Mode switched off for this app; switch it on") : end(),
    );
    client.on("disconnected", () => lose("closed the connection, or went silent"));
    client.on("connected", () => {
      void closeDismissed?.();
      opened();
      // Beside the live events, which must be acknowledged within 3 s.
      withSignal([signal, broken.signal], backfill.fillGap).catch((err) => {
        if (!signal.aborted) log.warn({ err }, "Could not read what was missed; the next connection will");
      });
    });
    client.start().catch((error) => end(failureOf(error, "app_token")));

    async function close(): Promise<void> {
      signal.removeEventListener("abort", close);
      if (closeDismissed === close) closeDismissed = undefined;
      client.removeAllListeners("slack_event").removeAllListeners("connected");
      await handled();
      await client.disconnect().catch((err) => log.warn({ err }, "Could not close a connection to Slack"));
    }
    return async (failure) => {
      if (failure || signal.aborted) {
        broken.abort();
        backfill.markGap();
        return close();
      }
      void closeDismissed?.();
      closeDismissed = close;
      signal.addEventListener("abort", close);
    };
  });
}
