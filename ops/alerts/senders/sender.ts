import { z } from "zod";
import type { Callback, CallbackReply } from "../../../core/chat/channel.ts";
import { duration, secret, text } from "../../../core/config/fields.ts";
import type { Runtime } from "../../../core/runtime/runtime.ts";
import type { Alert } from "../alert.ts";
import type { Unread } from "./body.ts";
import type { Proof } from "./proof.ts";

/** The keys of every `[alert_sources.*]` table. A sender's own schema spreads these and adds its `type`. */
export const sourceKeys = {
  secret: secret(text).describe("Sent as a Bearer token, a Basic password or ?token=, or used as the sender signs"),
  deliver_to: z.array(text).default([]).describe("Where its incidents go when no route names a target"),
  agent: text.default("sre").describe("The agent that investigates, unless a route names one"),
  investigate: z.boolean().default(true).describe("Whether a new incident is investigated without being asked"),
  escalation: text.optional().describe("The escalation policy, unless a route or a service names one"),
  stale_after: duration
    .optional()
    .describe("How long without news makes an alert stale or a Watchdog lost; default: two missed reminders"),
};

export type SourceKeys = z.output<z.ZodObject<typeof sourceKeys>> & { type: string };

/** What one request says. */
export interface ParsedAlerts {
  alerts?: Alert[];
  /** Members of a batch that could not be read. */
  unread?: Unread[];
  /** The words of a test button or the like: shown in chat, and no incident. */
  test?: string;
  /** Default: 200. */
  reply?: CallbackReply;
}

/** A kind of system that sends alerts. */
export interface Sender<Settings extends SourceKeys = SourceKeys> {
  /** Set for a sender that repeats itself while an alert fires: how often, until it has shown its own rhythm. */
  remindsEveryMs?: number;
  /** An alert's `startsAt` is when this event happened, so a retry can be told from a new firing. */
  datesEachEvent?: true;
  /** The sender's own proof, such as a signature. Without one, the request needs the plain secret. */
  authenticate?(request: Callback, settings: Settings, runtime: Runtime): Proof | Promise<Proof>;
  /** Throws for a body that it cannot read, which is then kept with the reason. */
  parse(request: Callback, settings: Settings): ParsedAlerts | Promise<ParsedAlerts>;
}

/** The request may be sound, but something needed to check it is down. The sender is told to send it again. */
export class TryAgain extends Error {}
