import { KeyedPool } from "../../core/bus/keyed-pool.ts";
import type { Lease } from "../../core/db/lease.ts";
import type { Delivery } from "../../core/outbox/tables.ts";
import type { Runtime } from "../../core/runtime/runtime.ts";
import { withTrace } from "../../core/util/log.ts";
import type { Connection } from "../connections/connection.ts";
import { batchRelays } from "./batch.ts";
import type { SendSettings } from "./config.ts";
import { chatsWithPending, deliveryToOvertake, dropDelivery, makeAllDue, nextInChat } from "./deliveries.ts";
import { foldEnded } from "./digest.ts";
import { Drafts } from "./drafts.ts";
import { Pace, type Urgency } from "./pace.ts";
import type { Receipts } from "./receipts.ts";
import { Transmitter } from "./transmitter.ts";

/** Enough that chats which hang until their timeout leave room for the rest. */
const CHATS_AT_ONCE = 256;
const LARGEST_BATCH = 30;
/** How far to read on in a queue for each page that is set aside, whose incident's news waits with it. */
const SKIPPED_WITH_A_PAGE = 30;

/** Empties one channel's outbox: each chat in order, at the platform's pace, and no chat waiting for another. */
export class Sender {
  readonly #runtime: Runtime;
  readonly #connection: Connection;
  readonly #lease: Lease;
  readonly #receipts: Receipts;
  readonly #pace: Pace;
  readonly #drafts: Drafts;
  readonly #transmitter: Transmitter;
  readonly #chats: KeyedPool;
  readonly #timers = new Map<string, NodeJS.Timeout>();
  readonly #unsubscribes: (() => void)[];
  #stopped = false;
  #lastSeenAt: Date | undefined;

  constructor(runtime: Runtime, connection: Connection, receipts: Receipts, lease: Lease, settings: SendSettings) {
    const { bus, clock, log } = runtime;
    this.#runtime = runtime;
    this.#connection = connection;
    this.#receipts = receipts;
    this.#lease = lease;
    this.#pace = new Pace(clock, connection.capabilities);
    this.#drafts = new Drafts(clock, connection.capabilities);
    this.#transmitter = new Transmitter(runtime, connection, receipts, this.#pace, settings);
    this.#chats = new KeyedPool(
      CHATS_AT_ONCE,
      (chat) => this.#drain(chat),
      (err) => log.error({ err, channel: connection.id }, "Could not work through the outbox; it will be retried"),
    );
    this.#unsubscribes = [
      bus.subscribe("outbox", ({ channel, chat }) => {
        if (channel === connection.id) void this.#chats.run(chat);
      }),
      bus.subscribe("progress", (signal) => {
        if (signal.origin.channel === connection.id && this.#drafts.note(signal))
          void this.#chats.run(signal.origin.chat);
      }),
    ];
  }

  /** Called each second. It reads nothing unless the clock was set back. */
  async keepTime(): Promise<void> {
    const { db, clock } = this.#runtime;
    if (this.#lastSeenAt && clock.now() < this.#lastSeenAt) await makeAllDue(db, this.#connection.id, clock.now());
    this.#lastSeenAt = clock.now();
    this.#pace.forgetIdleChats();
    this.#drafts.forgetAbandoned();
  }

  /** Finds what no signal announced. */
  async sweep(): Promise<void> {
    const { db, clock } = this.#runtime;
    for (const chat of await chatsWithPending(db, this.#connection.id, clock.now())) void this.#chats.run(chat);
  }

  /** Lets sends under way get their receipts. The rest stay in the outbox. */
  async stop(): Promise<void> {
    this.#stopped = true;
    for (const unsubscribe of this.#unsubscribes) unsubscribe();
    await this.#chats.idle();
    for (const timer of this.#timers.values()) clearTimeout(timer);
  }

  /** The front of the queue is read again before every call, so a page that arrives meanwhile goes next. */
  async #drain(chat: string): Promise<void> {
    const { id: channel, capabilities } = this.#connection;
    const receipts = this.#receipts;
    const isPaced = capabilities.chatRate !== undefined || capabilities.accountRate !== undefined;
    const { setAside } = this.#transmitter;
    const front = async (length: number) => {
      const skipped = receipts.backlog + setAside.countIn(chat) * SKIPPED_WITH_A_PAGE;
      return setAside.skipIn(receipts.applyTo(await nextInChat(this.#runtime.db, { channel, chat }, length + skipped)));
    };
    await receipts.store(chat);
    let justTriedFirst = false;
    while (this.#isOwner()) {
      const [first, ...following] = await front(isPaced ? LARGEST_BATCH : 2);
      if (!this.#isOwner()) return;
      if (!first) return this.#showDraft(chat);
      if (first.onlyAsEdit && (!capabilities.edits || following.some(({ slot }) => slot === first.slot))) {
        await dropDelivery(this.#runtime.db, first);
        continue;
      }
      if (await foldEnded(this.#runtime, first)) continue;
      const overtaker: Delivery | undefined = await deliveryToOvertake(
        first,
        front,
        this.#runtime.clock.now(),
        justTriedFirst,
      );
      if (overtaker && this.#mayCall(chat, 0, overtaker.page ? "page" : "message")) {
        const ended = await withTrace(overtaker.traceId, () => this.#send(overtaker, []));
        justTriedFirst &&= ended;
        continue;
      }
      if (!this.#mayCall(chat, first.dueAt.getTime(), first.page ? "page" : "message")) return;
      const ended = await withTrace(first.traceId, () => this.#send(first, isPaced ? following : []));
      justTriedFirst = !ended;
      if (ended && following.length === 0) return this.#showDraft(chat);
    }
  }

  async #send(first: Delivery, following: Delivery[]): Promise<boolean> {
    if (first.slot) this.#drafts.finish(first.slot);
    // One that may already be out must keep its wording, or the platform would drop the batch as a repeat.
    const mayBatch = !this.#transmitter.mayHaveSent(first);
    return this.#transmitter.sendNextPart(
      mayBatch ? await batchRelays(this.#runtime, first, following, this.#connection.capabilities) : first,
    );
  }

  async #showDraft(chat: string): Promise<void> {
    const draft = this.#drafts.next(chat);
    if (!draft || !this.#isOwner() || !this.#mayCall(chat, draft.dueAt, "draft")) return;
    this.#drafts.markShown(draft);
    if (!(await this.#transmitter.showDraft(draft))) this.#drafts.finish(draft.runId);
    if (this.#drafts.next(chat)) void this.#chats.run(chat);
  }

  #isOwner(): boolean {
    return !this.#stopped && this.#lease.held;
  }

  /** When it is too early, arranges to come back to the chat rather than sleep in it. */
  #mayCall(chat: string, dueAt: number, urgency: Urgency): boolean {
    const waitMs = Math.max(0, dueAt - this.#runtime.clock.now().getTime()) || this.#pace.take(chat, urgency);
    if (waitMs === 0) return true;
    const comeBack = () => {
      this.#timers.delete(chat);
      void this.#chats.run(chat);
    };
    clearTimeout(this.#timers.get(chat));
    this.#timers.set(chat, setTimeout(comeBack, Math.min(waitMs, 2 ** 30)));
    return false;
  }
}
