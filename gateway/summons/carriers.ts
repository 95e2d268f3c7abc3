import { ChannelError } from "../../core/chat/channel.ts";
import type { Notifier, NotifierHost, Report, Summons } from "../../core/chat/notifier.ts";
import type { Runtime } from "../../core/runtime/runtime.ts";
import type { Connections } from "../connections/connection.ts";

/** How to open a notifier as the config now has it. It is the same function until its table changes. */
export type NotifierOpeners = (id: string) => ((host: NotifierHost) => Promise<Notifier>) | undefined;

export interface CarrierNeeds {
  gateway: { connections: Connections };
  notifierOpeners: NotifierOpeners;
  publicUrl?: string;
}

/** A service has taken a summons. */
export interface Taken {
  ref?: string;
  awaitsOutcome?: boolean;
  mayBePolled?: boolean;
  mayBeCancelled?: boolean;
}

/** Resolves, once it is stored, to what to tell the person. */
export type TakeReport = (channel: string, report: Report) => Promise<string | undefined>;

export const callbackUrlOf = (publicUrl: string | undefined, id: string) => publicUrl && `${publicUrl}/notifiers/${id}`;

/** What carries summonses: the notifiers, each opened when it is first needed, and channels that have urgent messages. */
export class Carriers {
  readonly #runtime: Runtime;
  readonly #needs: CarrierNeeds;
  readonly #report: TakeReport;
  readonly #opened = new WeakMap<object, Promise<Notifier>>();

  constructor(runtime: Runtime, needs: CarrierNeeds, report: TakeReport) {
    this.#runtime = runtime;
    this.#needs = needs;
    this.#report = report;
  }

  whyUnusable(id: string): string | undefined {
    const { directory } = this.#runtime;
    if (this.#needs.notifierOpeners(id) || this.#needs.gateway.connections.get(id)?.channel.urge) return undefined;
    return directory.notifiers.has(id) || directory.channels.has(id)
      ? `${id} is disabled`
      : `${id} is no longer in the config`;
  }

  async notifier(id: string): Promise<Notifier | undefined> {
    const open = this.#needs.notifierOpeners(id);
    if (!open) return undefined;
    const opening = this.#opened.get(open) ?? open(this.#hostOf(id));
    this.#opened.set(open, opening);
    return opening.catch((cause) => {
      this.#opened.delete(open);
      throw new ChannelError("unavailable", `The notifier ${id} could not be loaded`, { cause });
    });
  }

  async send(id: string, summons: Summons, signal: AbortSignal): Promise<Taken> {
    const notifier = await this.notifier(id);
    if (notifier) {
      const taken = await notifier.send(summons, signal);
      return { ...taken, mayBePolled: !!notifier.poll, mayBeCancelled: !!notifier.cancel };
    }
    const channel = this.#needs.gateway.connections.get(id)?.channel;
    if (!channel?.urge) throw new ChannelError("rejected", `${id} is no longer in the config.`);
    return { ref: (await channel.urge(summons, signal)).ref };
  }

  #hostOf(id: string): NotifierHost {
    const [{ clock, log }, { publicUrl }] = [this.#runtime, this.#needs];
    return {
      ...{ id, clock, log: log.child({ notifier: id }) },
      callbackUrl: callbackUrlOf(publicUrl, id),
      report: (report) => this.#report(id, report),
    };
  }
}
