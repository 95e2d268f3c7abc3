import { setTimeout as sleep } from "node:timers/promises";
import { HEADERS } from "../servers.ts";
import type { Case } from "./case.ts";

const post = (url: string, body: string) => fetch(`${url}/alerts/am`, { method: "POST", headers: HEADERS, body });

/** Sent several times, as a sender would that takes the refusal for a passing fault. */
export const emptyAlerts = (name: string, members: number): Case => ({
  name,
  async run({ url }) {
    const body = `{"alerts":[${"{},".repeat(members - 1)}{}]}`;
    const statuses = new Set<number>();
    for (let tries = 0; tries < 3; tries++) statuses.add((await post(url, body)).status);
    return `${members} empty alerts, three times: ${[...statuses].join(", ")}`;
  },
});

/** One request of alerts that share nothing. They make one storm, unless `toml` raises its threshold. */
export const distinctAlerts = (name: string, count: number, toml?: string): Case => ({
  name,
  toml,
  async run({ url, chat }) {
    const alerts = Array.from({ length: count }, (_, n) => ({
      status: "firing",
      labels: { alertname: `Rule${n}`, severity: "critical" },
    }));
    const start = performance.now();
    const { status } = await post(url, JSON.stringify({ alerts }));
    if (status !== 200) throw new Error(`The alerts were answered with ${status}.`);
    const cards = () => chat.received.filter((body) => body.chat === "ops").length;
    while (cards() === 0) await sleep(20);
    const firstMs = performance.now() - start;
    const waiting = async () =>
      (await (await fetch(`${url}/api/alert-deliveries?state=pending&limit=1`, { headers: HEADERS })).json()) as {
        items: unknown[];
      };
    while (toml ? cards() < count : (await waiting()).items.length > 0) await sleep(500);
    return `${count} alerts, first card after ${(firstMs / 1000).toFixed(1)} s`;
  },
});
