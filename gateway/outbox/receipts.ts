import type { Address } from "../../core/chat/address.ts";
import type { Receipt } from "../../core/chat/channel.ts";
import type { Delivery } from "../../core/outbox/tables.ts";
import type { Runtime } from "../../core/runtime/runtime.ts";
import { sharedTransactions } from "../../core/runtime/shared-transactions.ts";
import { rememberMessage } from "../affinity/chat-messages.ts";
import { markPartSent } from "./deliveries.ts";

/** A part that the platform has taken. `missed`: its mention notifies nobody. */
export interface SentPart extends Receipt {
  delivery: Delivery;
  to: Address;
  isLast: boolean;
  missed: boolean;
}

const transactTogether = sharedTransactions();

/** Stores receipts. While the database takes no writes it keeps them, so that nothing repeats and the next page goes out. */
export class Receipts {
  readonly #runtime: Runtime;
  #unstored: SentPart[] = [];

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
  }

  get backlog(): number {
    return this.#unstored.length;
  }

  async add(part: SentPart): Promise<void> {
    const isBehind = this.#unstored.some(({ to }) => to.chat === part.to.chat);
    this.#unstored.push(part);
    if (!isBehind) await this.store(part.to.chat);
  }

  async store(chat: string): Promise<void> {
    for (const part of this.#unstored.filter(({ to }) => to.chat === chat)) {
      const { delivery, to, ref, isLast, missed } = part;
      const { id: deliveryId, sessionId, slot, kind, partsSent } = delivery;
      const ofFirstPart = partsSent === 0 && { slot, kind };
      try {
        await transactTogether(this.#runtime, deliveryId, async (tx) => {
          await markPartSent(tx, delivery, isLast, missed);
          if (ref) await rememberMessage(tx, { ...to, ref, sessionId, ...ofFirstPart, at: tx.now });
        });
      } catch (err) {
        return this.#runtime.log.error({ err, deliveryId }, "Could not store a receipt; it will be tried again");
      }
      this.#unstored = this.#unstored.filter((other) => other !== part);
      if (isLast) this.#runtime.log.info({ deliveryId, channel: to.channel, chat }, "Delivered");
    }
  }

  /** The queue as it will be once they are stored. */
  applyTo(queue: Delivery[]): Delivery[] {
    return queue.flatMap((delivery) => {
      const last = this.#unstored.findLast((part) => part.delivery.id === delivery.id);
      if (!last) return delivery;
      return last.isLast ? [] : { ...delivery, partsSent: last.delivery.partsSent + 1 };
    });
  }
}
