import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, vi } from "vitest";
import { channelSchema, openChannel } from "../../../channels/registry.ts";
import type { PlatformCapabilities } from "../../../core/chat/capabilities.ts";
import { type Channel, ChannelError, type Inbound, type Outgoing } from "../../../core/chat/channel.ts";
import type { Message } from "../../../core/chat/message.ts";
import { describeError, Refusal } from "../../../core/util/errors.ts";
import { inLanguage } from "../../../core/util/language.ts";
import { render } from "../../../gateway/render/render.ts";
import type { Emulator, Said, StartEmulator } from "../emulator.ts";
import { recordingHost } from "../support/host.ts";
import { startServer } from "../support/server.ts";

export const PATIENCE_MS = 20_000;

export const eventually = <T>(check: () => T | Promise<T>, interval = 10): Promise<T> =>
  vi.waitFor(check, { timeout: PATIENCE_MS, interval });

/** Gives something that must not happen the time to happen. A slow machine can miss a fault here, never invent one. */
export const settle = (): Promise<void> => sleep(150);

/** For a part of the emulator or the channel that a case cannot do without. */
export function need<T>(part: T | undefined, name: string): T {
  if (part === undefined) throw new Error(`This case needs ${name}: provide it, or declare what the platform lacks.`);
  return part;
}

export function outgoing(text: string, more: Partial<Outgoing> = {}): Outgoing {
  return { id: randomUUID(), kind: "answer", text, preview: "A preview", mentions: [], ...more };
}

export interface RigOptions {
  id?: string;
  /** Laid over the emulator's settings. */
  settings?(emulator: Emulator): Promise<object | undefined> | object | undefined;
  /** False leaves the channel opened but not connected. */
  connect?: boolean;
}

export type Rig = Awaited<ReturnType<typeof assembleRig<Emulator>>>;

/** A channel wired to its emulator for one test, which also fails if a secret was logged or the emulator threw. */
export async function startRig<Own extends Emulator>(startEmulator: StartEmulator<Own>, options: RigOptions = {}) {
  const rig = await assembleRig(startEmulator, options);
  onTestFinished(async () => {
    await rig.stop();
    expect(rig.emulator.server.errors).toEqual([]);
    const told = [...rig.host.logged, ...[...rig.host.reported, ...rig.failures].map(describeError)].join("\n");
    for (const secret of rig.emulator.secrets) expect(told).not.toContain(secret);
  });
  if (options.connect !== false) await rig.connect();
  return rig;
}

/** Does for a channel the least that the gateway does: serves its callbacks, reconnects it and paces its sends. */
export async function assembleRig<Own extends Emulator>(
  startEmulator: StartEmulator<Own>,
  { id = "main", settings }: RigOptions = {},
) {
  let skippedMs = 0;
  const clock = { now: () => new Date(Date.now() + skippedMs) };
  const emulator = await startEmulator(clock);
  const host = recordingHost(id);
  /** What `connect`, callbacks and calls under `failureOf` threw. */
  const failures: unknown[] = [];

  const front = await startServer({
    async http({ headers, query, body }) {
      try {
        return (await channel.handleCallback?.({ headers, query: Object.fromEntries(query), body })) ?? { status: 404 };
      } catch (error) {
        failures.push(error);
        return { status: error instanceof Refusal ? error.status : 500 };
      }
    },
  });
  const callbackUrl = `${front.url}/channels/${id}`;
  Object.assign(host, { clock, callbackUrl });
  emulator.useCallback?.(callbackUrl);

  const parsed = channelSchema.parse({ ...emulator.settings, ...(await settings?.(emulator)) });
  let channel: Channel = await openChannel(parsed, host);
  let connection = new AbortController();
  let supervising = Promise.resolve();
  let listening = false;

  async function supervise(signal: AbortSignal) {
    const onOpen = () => {
      listening = true;
    };
    while (channel.connect && !signal.aborted) {
      await channel.connect(signal, onOpen).catch((error) => failures.push(error));
      listening = false;
      if (!signal.aborted) await sleep(50);
    }
  }

  const rig = {
    emulator,
    host,
    failures,
    callbackUrl,
    group: emulator.groups[0],
    alice: emulator.users[0],
    bob: emulator.users[1],
    signal: new AbortController().signal,
    get channel() {
      return channel;
    },

    skip(ms: number) {
      skippedMs += ms;
    },
    /** Moves the clock as far as the declared rates ask between two sends. */
    pace() {
      const { chatRate, accountRate } = channel.capabilities;
      rig.skip(Math.ceil(Math.max(...[chatRate, accountRate].map((rate) => (rate ? rate.perMs / rate.count : 0)))));
    },

    async connect() {
      connection = new AbortController();
      supervising = supervise(connection.signal);
      await rig.connected();
    },
    connected: () =>
      eventually(() => {
        if (channel.connect && !listening) throw new Error(`Not connected: ${describeError(failures.at(-1))}`);
      }),
    async disconnect() {
      connection.abort();
      await supervising;
    },
    /** As after a restart: only what the host remembers is left. */
    async reopen() {
      await rig.disconnect();
      channel = await openChannel(parsed, host);
    },
    async stop() {
      await rig.disconnect();
      await Promise.all([front.stop(), emulator.server.stop()]);
    },

    /** By default Alice, addressing the bot in the group. */
    said: (text: string, more: Partial<Said> = {}): Said => ({
      chat: rig.group,
      user: rig.alice,
      mention: more.chat === undefined,
      text,
      ...more,
    }),
    say: (text: string, more?: Partial<Said>) => need(emulator.say, "say")(rig.said(text, more)),
    stored: (text: string): Inbound[] => host.received.filter((message) => message.text === text),
    heard: (text: string): Promise<Inbound> =>
      eventually(() => {
        const [message] = rig.stored(text);
        if (!message) throw new Error(`Not heard: ${text}. Stored: ${JSON.stringify(host.received)}`);
        return message;
      }),
    async hear(text: string, more?: Partial<Said>): Promise<Inbound> {
      await rig.say(text, more);
      return rig.heard(text);
    },

    to: (chat?: string, thread?: string) => ({ channel: id, chat: chat ?? emulator.groups[0], thread }),
    send(message: Outgoing, chat?: string, thread?: string) {
      rig.pace();
      return channel.send(rig.to(chat, thread), message, rig.signal);
    },
    edit(ref: string | undefined, message: Outgoing) {
      rig.pace();
      return need(channel.edit?.(rig.to(), need(ref, "a receipt"), message, rig.signal), "edit");
    },
    /** The messages that the gateway would send for this one. */
    render(message: Message, narrowed: Partial<PlatformCapabilities> = {}): Outgoing[] {
      const capabilities = { ...channel.capabilities, ...narrowed };
      const parts = render(message, { channel: id, capabilities, markup: channel.markup, t: inLanguage("en") });
      return parts.map(({ text, preview, card, mentions }) => outgoing(text, { preview, card, mentions }));
    },
    /** Renders and sends, and returns the posts that this made. */
    async post(message: Message, narrowed?: Partial<PlatformCapabilities>) {
      const before = emulator.posts.length;
      for (const part of rig.render(message, narrowed)) await rig.send(part);
      return emulator.posts.slice(before);
    },

    async failureOf(call: Promise<unknown> | undefined): Promise<ChannelError> {
      const error = await call?.then(
        () => "no failure",
        (thrown) => thrown,
      );
      expect(error).toBeInstanceOf(ChannelError);
      failures.push(error);
      return error;
    },
  };
  return rig;
}
