import { randomUUID } from "node:crypto";
import { stringify } from "smol-toml";
import { expect } from "vitest";
import { reachOf, whyMissed } from "../../core/outbox/reach.ts";
import { type SummonsPosting, summon } from "../../core/outbox/summon.ts";
import { type Tx, transact } from "../../core/runtime/runtime.ts";
import { startServer } from "../channels/support/server.ts";
import { startTwilio } from "../notifiers/twilio/emulator.ts";
import { alert, startWatch } from "./alerts.ts";
import { tidyAfterTest } from "./cleanup.ts";
import { freePort } from "./daemon.ts";
import type { Dutyroom, Plan } from "./dutyroom.ts";

export const ALICES_NUMBER = "+15555550100";
export const ALICES_TOPIC = "alices-own-topic";

const CONTACTS = {
  call: { way: "call", channel: "phone", address: ALICES_NUMBER },
  sms: { way: "sms", channel: "phone", address: ALICES_NUMBER },
  push: { way: "push", channel: "push", address: ALICES_TOPIC },
} as const;

/** The notifiers `phone` (Twilio) and `push` (ntfy), on both of which alice has a contact. Nothing is started. */
export async function phonesPlan(toml = "") {
  const pushes: string[] = [];
  const [twilio, port] = [await startTwilio(), await freePort()];
  const ntfy = await startServer({
    http({ method, body }) {
      if (method !== "POST") return { body: { healthy: true } };
      pushes.push(String(body));
      return { body: { id: randomUUID(), topic: JSON.parse(String(body)).topic } };
    },
  });
  tidyAfterTest(twilio.stop);
  tidyAfterTest(ntfy.stop);
  const url = `http://127.0.0.1:${port}`;
  twilio.useCallback(`${url}/notifiers/phone`);
  const contacts = [`phone:${ALICES_NUMBER}`, `push:${ALICES_TOPIC}`];
  const tables = stringify({
    notifiers: { phone: twilio.settings, push: { type: "ntfy", url: ntfy.url } },
    people: { alice: { role: "operator", accounts: ["hook:alice"], contacts } },
  });
  return { twilio, ntfy, pushes, plan: { port, server: `public_url = "${url}"`, toml: `${tables}\n${toml}` } };
}

/** Summons as an escalation would, so that a test chooses each way itself. */
export function summoning(room: Pick<Dutyroom, "app">) {
  const inTx = <T>(work: (tx: Tx) => Promise<T>) => transact(room.app.runtime, work);
  return {
    inTx,
    /** All in one transaction. Returns their tags. */
    queue: (...postings: Omit<SummonsPosting, "tag">[]) =>
      inTx(async (tx) => {
        const tagged = postings.map((posting) => ({ ...posting, tag: randomUUID() }));
        for (const posting of tagged) await summon(tx, posting);
        return tagged.map(({ tag }) => tag);
      }),
    reach: (tag: string) =>
      inTx(async (tx) => [await reachOf(tx, tag), await whyMissed(tx, tag)].filter(Boolean).join(": ")),
  };
}

export const pageOf = (way: keyof typeof CONTACTS, incident = 1, rest: Partial<SummonsPosting> = {}) => ({
  ...({ to: CONTACTS[way], person: "alice", severity: "critical", command: `/ack ${incident}` } as const),
  say: () => ({ title: `#${incident} Trouble${incident}`, text: "It is firing." }),
  ...rest,
});

export async function startWithPhones({ toml, incidents = 1, ...rest }: Plan & { incidents?: number } = {}) {
  const { plan, ...services } = await phonesPlan(toml);
  const { room, firing, after } = await startWatch({ ...plan, ...rest });
  for (let number = 1; number <= incidents; number++) await firing(alert(`Trouble${number}`));
  const { queue, ...tools } = summoning(room);
  return {
    ...{ ...services, ...tools, room, after, queue },
    /** Returns its tag, once all that is due has gone. */
    async page(...what: Parameters<typeof pageOf>) {
      const [tag = ""] = await queue(pageOf(...what));
      await room.settle();
      return tag;
    },
    async acknowledged() {
      const { items } = await room.api("/api/incidents");
      return items.flatMap(({ id, status }) => (status === "acknowledged" ? id : [])).sort((a, b) => a - b);
    },
    /** In the log, the mirror, the audit log, the deliveries or any chat. */
    async expectNowhere(...secrets: string[]) {
      await room.settle();
      const paths = [
        "/api/mirror",
        "/api/audit",
        ...["sent", "failed", "unknown"].map((state) => `/api/deliveries?state=${state}`),
      ];
      const answers = await Promise.all(paths.map((path) => room.get(path)));
      expect(answers.map(({ status }) => status)).toEqual(paths.map(() => 200));
      const shown = JSON.stringify([
        room.logs,
        room.receiver.received,
        await Promise.all(answers.map((one) => one.text())),
      ]);
      for (const secret of secrets) expect(shown).not.toContain(secret);
    },
  };
}
