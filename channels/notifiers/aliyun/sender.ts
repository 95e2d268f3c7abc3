import type { Notifier, Summons } from "../../../core/chat/notifier.ts";

/** The SMS or the voice service, which have an address each. `send` returns the ref. */
export interface Sender extends Required<Pick<Notifier, "poll" | "check">> {
  send(summons: Summons, signal: AbortSignal): Promise<string>;
}
