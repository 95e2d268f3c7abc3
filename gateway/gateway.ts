import type { Command } from "../core/commands/command.ts";
import { type Runtime, type Tx, transact } from "../core/runtime/runtime.ts";
import type { Session } from "../core/sessions/sessions.ts";
import { SECOND_MS } from "../core/util/clock.ts";
import type { Worded } from "../core/util/language.ts";
import { currentTraceId, newTraceId, withTrace } from "../core/util/log.ts";
import { cleanText } from "../core/util/text.ts";
import { fetchAttachments } from "./attachments/downloads.ts";
import { startAfresh, stop, whoami } from "./commands/basics.ts";
import { grant } from "./access/grant.ts";
import { type CommandGroup, help } from "./commands/help.ts";
import { status } from "./commands/status.ts";
import type { GatewayConfig } from "./outbox/config.ts";
import { type ChannelEntry, type Line, openLine } from "./connections/connection.ts";
import { supervise } from "./connections/supervisor.ts";
import { admit } from "./inbound/admit.ts";
import type { Arrival } from "./arrival.ts";
import { Exporter } from "./mirror/exporter.ts";
import { sequenceEvents } from "./mirror/sequencer.ts";
import { watchOutbox } from "./outbox/watch.ts";
import { focus } from "./pairing/focus.ts";
import { link, unlink } from "./access/link.ts";
import { pair, unpair } from "./pairing/pair.ts";

export interface GatewayOptions extends GatewayConfig {
  channels: ChannelEntry[];
  /** Other folders' commands. */
  commands: CommandGroup[];
  statusLines: Worded<string[]>;
  agents: string[];
  defaultAgent: string;
  mirrorFolder: string;
  publicUrl?: string;
}

export interface Gateway {
  lines: ReadonlyMap<string, Line>;
  commands: readonly Command[];
  maxAttachmentBytes: number;
  /** Resolves once the message is committed, with its session unless it was a repeat or turned away. */
  receive(arrival: Arrival): Promise<Session | undefined>;
  /** The same for a text that is redacted already, as part of a larger change. */
  admit(tx: Tx, arrival: Arrival): Promise<Session | undefined>;
  /** Lets sends under way finish, and brings the mirror files up to date. */
  stop(): Promise<void>;
}

export async function startGateway(runtime: Runtime, options: GatewayOptions): Promise<Gateway> {
  const { db, log, background, redact } = runtime;
  const { delivery, publicUrl } = options;
  const basics = [help(() => groups), status(runtime, options.statusLines), startAfresh, stop];
  const groups: CommandGroup[] = [
    { title: (t) => t("Basics", "基础"), commands: basics },
    ...options.commands,
    { title: (t) => t("Chats and people", "会话与成员"), commands: [focus, pair, unpair, link, unlink, whoami, grant] },
  ];
  const reception = { ...options, commands: groups.flatMap(({ commands }) => commands) };

  const receive: Gateway["receive"] = (raw) =>
    withTrace(currentTraceId() ?? newTraceId(), async () => {
      const text = redact(raw.text).trim();
      const arrival = { ...raw, text, userName: raw.userName && cleanText(raw.userName) };
      const session = await transact(runtime, (tx) => admit(tx, reception, arrival));
      if (session) log.info({ channel: raw.channel, chat: raw.chat, sessionId: session.id }, "Message stored");
      return session;
    });

  const lines = new Map<string, Line>();
  for (const entry of options.channels) {
    try {
      lines.set(entry.id, await openLine(runtime, entry, receive));
    } catch (err) {
      log.error({ err, channel: entry.id }, "The channel could not be loaded; the others carry on");
    }
  }
  const supervised = [...lines.values()].map((line) => supervise(runtime, line, { ...delivery, publicUrl }));
  for (const line of lines.values()) fetchAttachments(runtime, line, delivery.max_attachment_bytes);

  if (lines.size > 0) watchOutbox(runtime, delivery.notify);

  const exporter = new Exporter(db, log, options.mirrorFolder);
  background.add({ name: "mirror:sequence", everyMs: SECOND_MS / 2, exclusive: true, run: () => sequenceEvents(db) });
  background.add({ name: "mirror:export", everyMs: SECOND_MS / 2, run: () => exporter.export() });

  return {
    lines,
    commands: reception.commands,
    maxAttachmentBytes: delivery.max_attachment_bytes,
    receive,
    admit: (tx, arrival) => admit(tx, reception, arrival),
    async stop() {
      await Promise.allSettled(supervised.map((end) => end()));
      await background.finish("mirror:sequence");
      await background.finish("mirror:export");
      await exporter.close();
    },
  };
}
