import type { Clock } from "../util/clock.ts";
import type { Language } from "../util/language.ts";
import type { Log } from "../util/log.ts";
import type { Severity } from "./message.ts";
import type { Way } from "./ways.ts";

/** One push, mail, SMS or call. Every string is plain text. */
export interface Summons {
  /** A UUID that is the same on every retry. */
  id: string;
  way: Way;
  address: string;
  /** `critical` breaks through do-not-disturb, where the service can. */
  severity: Severity;
  language: Language;
  /** One line: all that a lock screen shows, an SMS holds or a call says. */
  title: string;
  text: string;
  /** The digits that prove a contact, for a service that sends them only through a template. `title` has them too. */
  code?: string;
  /** On a channel, the platform's id of the page that the user was sent, if it arrived. Feishu makes that one urgent. */
  pageRef?: string;
  /** Absent when there is nothing to acknowledge. */
  acknowledge?: {
    /** GET shows a page with a button, and only POST acknowledges. Absent without `server.public_url`. */
    url?: string;
    /** What to answer an SMS with. A call always asks for the key 1. */
    reply: string;
  };
}

/** What became of a summons that was sent. */
export type Outcome =
  | { kind: "delivered" | "acknowledged" }
  /** `why` is for the timeline, such as "no answer". A call that ended with no key pressed has missed. */
  | { kind: "missed"; why: string };

/** A service's word on a summons, which it names by `Summons.id` or by the `ref` that `send` returned; or a person's SMS. */
export type Report = (({ id: string } | { ref: string }) & Outcome) | { kind: "reply"; from: string; text: string };

export interface NotifierCallback {
  /** As the service called it, which some sign: the host's `callbackUrl` and the query. */
  url: string;
  headers: Record<string, string | undefined>;
  body: Buffer;
}

/** A thin adapter for one account at one service. It never retries, queues, counts or decides who may answer. */
export interface Notifier {
  /** Throws a `ChannelError`. With `awaitsOutcome`, a callback or `poll` will tell whether it arrived. */
  send(summons: Summons, signal: AbortSignal): Promise<{ ref?: string; awaitsOutcome?: boolean }>;
  /** Asks what became of a summons, where the service will not call back. Nothing while that is still open. */
  poll?(sent: { ref: string; way: Way; address: string; at: Date }, signal: AbortSignal): Promise<Outcome | undefined>;
  /** Stops a summons that repeats by itself, once it is no longer needed. */
  cancel?(ref: string, signal: AbortSignal): Promise<void>;
  /** Answers `POST /notifiers/:id`. Throws a `Refusal` for a bad signature, and lets a failure to store through. */
  handleCallback?(callback: NotifierCallback): Promise<{ status: number; contentType?: string; body?: string }>;
  /** Proves the credentials without sending, and returns a few words about the account. */
  check?(signal: AbortSignal): Promise<string>;
}

/** What the gateway lends a notifier. */
export interface NotifierHost {
  id: string;
  clock: Clock;
  log: Log;
  /** Where the service can reach `handleCallback`; absent without `server.public_url`. */
  callbackUrl?: string;
  /** Resolves once it is stored. For an acknowledgement or a reply, returns what to tell the person, if anything. */
  report(report: Report): Promise<string | undefined>;
}

/** What is known of a `[notifiers.*]` table without loading its code. */
export interface NotifierTraits {
  ways: Way[];
  /** Why this is no address of its kind, with the remedy. */
  problemWithAddress(address: string): string | undefined;
}
