import { setTimeout as sleep } from "node:timers/promises";
import type { WebhookBody, WebhookReceiver } from "../test/support/webhook-receiver.ts";
import { call, momentWhen } from "./measure.ts";

const BETWEEN_PAGES_MS = 250;

/** Fires critical alerts at the program, and times them. */
export function pagerOf({ url, chat }: { url: string; chat: WebhookReceiver }) {
  let sent = 0;

  /** Each alert has a name of its own, so that it opens an incident. Resolves when the chat has its card. */
  return async function page(source: string, name: string, labels: object, more: object = { startsAt: new Date() }) {
    const alertname = `${name}${String(++sent).padStart(4, "0")}`;
    const alert = { status: "firing", labels: { alertname, severity: "critical", ...labels }, ...more };
    const find = () => chat.received.find(({ kind, text }) => kind === "alert" && text.includes(alertname));
    const sentAt = performance.now();
    await call(`${url}/alerts/${source}`, JSON.stringify({ alerts: [alert] }));
    const ms = (await momentWhen(`the card of ${alertname}`, () => !!find())) - sentAt;
    return { sentAt, ms, card: find() as WebhookBody };
  };
}

/** Pages for as long as `work` lasts, since a single page could slip between two stalls. */
export async function slowestPageDuring(work: Promise<unknown>, page: () => Promise<{ ms: number }>): Promise<number> {
  let [slowestMs, isOver] = [0, false];
  const ended = Promise.allSettled([work]).then(() => (isOver = true));
  while (!isOver) {
    slowestMs = Math.max(slowestMs, (await page()).ms);
    await Promise.race([ended, sleep(BETWEEN_PAGES_MS)]);
  }
  return slowestMs;
}
