import { setTimeout as sleep } from "node:timers/promises";
import type { WebhookBody } from "../../test/support/webhook-receiver.ts";
import { HEADERS } from "../servers.ts";
import type { Fleet } from "./fleet.ts";

const CHATS = 100;
const ALERT_EVERY_MS = 7000;
const WRITE_EVERY_MS = 3000;

/** The status, or 0 where a gateway is dead or frozen. */
export async function postTo(url: string, body: object, timeoutMs = 3000): Promise<number> {
  try {
    const signal = AbortSignal.timeout(timeoutMs);
    const response = await fetch(url, { method: "POST", headers: HEADERS, body: JSON.stringify(body), signal });
    await response.arrayBuffer();
    return response.status;
  } catch {
    return 0;
  }
}

/** What people and senders do, and what they hear back. Each sends again until it is acknowledged, as platforms do. */
export class Traffic {
  /** The ids of each chat's acknowledged messages, in order. */
  readonly acknowledged = new Map<string, string[]>();
  readonly unanswered = new Set<string>();
  readonly alerts: string[] = [];
  readonly recovered = new Set<string>();
  /** What the chat accepted, repeats included. */
  readonly heard: WebhookBody[] = [];
  readonly approvals = new Set<string>();
  readonly statuses = new Set<number>();
  readonly #fleet: Fleet;
  readonly #answered = new Set<string>();
  readonly #startedAt = new Date().toISOString();
  #turn = 0;

  constructor(fleet: Fleet) {
    this.#fleet = fleet;
    fleet.chat.respond = this.hear;
  }

  readonly hear = (body: WebhookBody): number => {
    this.heard.push(body);
    if (body.kind === "answer" && body.replyTo) {
      this.#answered.add(body.replyTo);
      this.unanswered.delete(body.replyTo);
    }
    const approval = body.kind === "approval" && /\/approve ([a-z\d-]+)/.exec(body.text)?.[1];
    if (approval && !this.approvals.has(approval)) {
      this.approvals.add(approval);
      // Two people press the button at once.
      for (const user of ["one", "other"]) {
        void this.#send(() => "/channels/hook", {
          id: `${user}-${approval}`,
          chat: body.chat,
          user,
          text: `/approve ${approval}`,
        });
      }
    }
    return 200;
  };

  async run(messages: number, perSecond: number): Promise<void> {
    const gapMs = (CHATS * 1000) / perSecond;
    let isOver = false;
    const every = async (ms: number, act: (count: number) => Promise<unknown>) => {
      for (let count = 0; !isOver; count++) await Promise.all([act(count), sleep(ms)]);
    };
    const others = [
      every(ALERT_EVERY_MS, (count) => this.#alertNumber(count)),
      every(WRITE_EVERY_MS, (count) => this.#say(`writes-${count}`, `w${count}`, `restart w${count}`)),
    ];
    const chats = Array.from({ length: CHATS }, async (_, chat) => {
      await sleep((gapMs * chat) / CHATS);
      for (let n = chat; n < messages; n += CHATS)
        await Promise.all([this.#say(`chat-${chat}`, `m${n}`), sleep(gapMs)]);
    });
    await Promise.all(chats);
    isOver = true;
    await Promise.all(others);
  }

  async #say(chat: string, id: string, text = `say ${id}`): Promise<void> {
    await this.#send(() => "/channels/hook", { id, chat, user: `user-of-${chat}`, text });
    this.acknowledged.set(chat, [...(this.acknowledged.get(chat) ?? []), id]);
    if (!this.#answered.has(id)) this.unanswered.add(id);
  }

  /** Every third recovers. */
  async #alertNumber(count: number): Promise<void> {
    await this.alert(`Fault${count}X`);
    if (count % 3 === 1) await this.alert(`Fault${count - 1}X`, "resolved");
  }

  async alert(alertname: string, status: "firing" | "resolved" = "firing"): Promise<void> {
    const alerts = [{ status, labels: { alertname, severity: "critical" }, startsAt: this.#startedAt }];
    await this.#send(() => `/alerts/am${this.#fleet.edition}`, { version: "4", status, alerts });
    if (status === "firing") this.alerts.push(alertname);
    else this.recovered.add(alertname);
  }

  async #send(path: () => string, body: object): Promise<void> {
    const { gateways } = this.#fleet;
    for (let turn = this.#turn++; ; turn++) {
      const status = await postTo(`${gateways[turn % gateways.length]?.url}${path()}`, body);
      this.statuses.add(status);
      if (status === 200 || status === 202) return;
      await sleep(250);
    }
  }
}
