import {
  DefaultWebSocketManagerOptions,
  type IContextFetchingStrategy,
  type SessionInfo,
  WebSocketShard,
  type WebSocketShardDestroyOptions,
  WebSocketShardDestroyRecovery,
  WebSocketShardEvents,
} from "@discordjs/ws";
import { GatewayCloseCodes, type GatewayDispatchPayload, GatewayIntentBits } from "discord-api-types/v10";
import type { WebSocket } from "ws";
import { ChannelError } from "../../core/chat/channel.ts";
import type { Log } from "../../core/util/log.ts";
import { networkFailure } from "../kit/failures.ts";
import { PLATFORM, tokenRefused } from "./api.ts";
import type { Session } from "./memory.ts";

const { Guilds, GuildMessages, DirectMessages, MessageContent } = GatewayIntentBits;
const INTENTS = Guilds | GuildMessages | DirectMessages | MessageContent;

export interface Ending {
  /** Absent where Discord asked for a fresh connection, or we chose to leave. */
  failure?: unknown;
  /** The next connection must log in afresh. */
  sessionLost?: boolean;
}

interface ShardOptions {
  url: string;
  token: string;
  resume: Session | undefined;
  log: Log;
  /** `session` is the point to resume from once this event is stored. */
  onEvent(event: GatewayDispatchPayload, session: Session): void;
  /** May be called again; the first call tells what happened. */
  onEnd(ending: Ending): void;
}

/** Private in the SDK, which offers no other way to cut a socket or to survive a bad frame. */
interface Internals {
  connection: WebSocket | null;
  onMessage(data: unknown, isBinary: boolean): Promise<void>;
}

/**
 * Opens the SDK's gateway client for one connection, and returns what closes it. The SDK's `Client` would reconnect
 * twice a second for ever, log in afresh with every process, and resume past events that were never stored.
 */
export function openShard({ url, token, resume, log, onEvent, onEnd }: ShardOptions): () => Promise<void> {
  let session: SessionInfo | null = resume ? { ...resume, resumeURL: url, shardId: 0, shardCount: 1 } : null;
  let greeted = false;
  let failure: ChannelError | undefined;

  const strategy: IContextFetchingStrategy = {
    options: {
      ...DefaultWebSocketManagerOptions,
      token,
      intents: INTENTS,
      shardCount: 1,
      gatewayInformation: { url } as IContextFetchingStrategy["options"]["gatewayInformation"],
    },
    retrieveSessionInfo: () => session,
    updateSessionInfo(_shardId, next) {
      session = next;
    },
    waitForIdentify: async () => {},
  };
  const shard = new WebSocketShard(strategy, 0);
  const internals = shard as unknown as Internals;

  // Each of the SDK's recoveries starts with `destroy`, so this is where they are handed to the supervisor.
  const destroy = shard.destroy.bind(shard);
  shard.destroy = async ({ reason, recover }: WebSocketShardDestroyOptions = {}) => {
    if (reason !== "Told to reconnect by Discord") {
      failure ??= new ChannelError("unavailable", `The connection to Discord was given up (${reason}).`);
    }
    // The API answered a moment ago, so a session's host that never greets us is taken to be gone for good.
    onEnd({ failure, sessionLost: !greeted || recover === WebSocketShardDestroyRecovery.Reconnect });
  };

  // The SDK leaves this promise unhandled, so a frame of the wrong shape would end the process.
  const onMessage = internals.onMessage.bind(shard);
  internals.onMessage = (...frame) =>
    onMessage(...frame).catch(() => log.warn("Skipped a malformed frame from Discord"));

  shard.on(WebSocketShardEvents.Hello, () => {
    greeted = true;
  });
  shard.on(WebSocketShardEvents.Closed, ({ code }) => {
    failure ??= explainClose(code);
  });
  shard.on(WebSocketShardEvents.Error, ({ error }) => {
    failure ??= networkFailure(PLATFORM, error);
  });
  shard.on(WebSocketShardEvents.Dispatch, ({ data }) => {
    if (!session) return;
    const { sessionId, resumeURL } = resume ?? session;
    onEvent(data, { sessionId, resumeURL, sequence: data.s ?? session.sequence });
  });
  // Whatever it rejects with has also been emitted.
  shard.connect().catch(() => {});

  return async () => {
    // A polite close would end the session, wait on a dead peer, and let a stalled handshake throw later, uncaught.
    internals.connection?.on("error", () => {}).terminate();
    await destroy();
  };
}

function explainClose(code: number): ChannelError {
  if (code === GatewayCloseCodes.AuthenticationFailed) return tokenRefused();
  if (code === GatewayCloseCodes.DisallowedIntents) {
    return new ChannelError("credentials", "Discord refused the bot; turn on Message Content Intent on its Bot page.");
  }
  return new ChannelError("unavailable", `Discord closed the connection (code ${code}).`);
}
