import type { ChannelError, ChannelHost, Inbound } from "../../../core/chat/channel.ts";
import { systemClock } from "../../../core/util/clock.ts";
import { createLog } from "../../../core/util/log.ts";

export interface RecordingHost extends ChannelHost {
  /** Every message that was stored, repeats included. */
  received: Inbound[];
  /** Every message that was handed over, stored or not. */
  offered: Inbound[];
  /** Runs before a message is stored. Replace it to stall or to fail. */
  beforeStoring(message: Inbound): void | Promise<void>;
  /** Lines of every level, with nothing redacted. */
  logged: string[];
  reported: ChannelError[];
  /** What the channel gave to `addSecret`. */
  secrets: string[];
}

/** Stands in for the gateway, and keeps all that a channel tells it. */
export function recordingHost(id: string): RecordingHost {
  const memory = new Map<string, string>();
  const host: RecordingHost = {
    id,
    clock: systemClock,
    log: createLog({ level: "trace", redact: (value) => value, to: { write: (line) => void host.logged.push(line) } }),
    received: [],
    offered: [],
    logged: [],
    reported: [],
    secrets: [],
    beforeStoring() {},
    async receive(message) {
      host.offered.push(message);
      await host.beforeStoring(message);
      host.received.push(message);
    },
    recall: async (key) => memory.get(key),
    remember: async (key, value) => void memory.set(key, value),
    addSecret: (value) => void host.secrets.push(value),
    report: (fault) => void host.reported.push(fault),
  };
  return host;
}
