import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { Redis } from "ioredis";
import type { WebhookBody } from "../../test/support/webhook-receiver.ts";
import { type Fleet, GIVE_UP_AFTER_MS, query, script } from "./fleet.ts";
import { postTo, type Traffic } from "./traffic.ts";

const OUTAGE_MS = 4000;
/** Longer than a lease, so that the process wakes to find its work taken. */
const FREEZE_MS = 13_000;

interface Scene {
  fleet: Fleet;
  traffic: Traffic;
  oneOf<T>(items: T[]): T;
  complain(problem: string): void;
}

/** Resolves when work is free to resume. A process that is dead or frozen is no excuse, so `mended` may come later. */
type Fault = (scene: Scene) => Promise<{ mended: Promise<unknown> } | undefined>;

const never = () => new Promise<never>(() => {});

const kill =
  (role: "gateways" | "workers"): Fault =>
  async ({ fleet, oneOf }) => {
    const victim = oneOf(fleet[role]);
    await victim.stop();
    return { mended: sleep(OUTAGE_MS).then(victim.restart) };
  };

const freeze =
  (role: "gateways" | "workers"): Fault =>
  async ({ fleet, oneOf }) => {
    const victim = oneOf(fleet[role]);
    victim.signal("SIGSTOP");
    return { mended: sleep(FREEZE_MS).then(() => victim.signal("SIGCONT")) };
  };

const outage =
  (begin: (scene: Scene) => unknown, end: (scene: Scene) => unknown): Fault =>
  async (scene) => {
    await begin(scene);
    await sleep(OUTAGE_MS);
    await end(scene);
    return undefined;
  };

const modelDoes = (instead: typeof script) =>
  outage(
    ({ fleet }) => Object.assign(fleet.model, { script: instead }),
    ({ fleet }) => Object.assign(fleet.model, { script }),
  );

const platformDoes = (respond: () => number | Promise<number>) =>
  outage(
    ({ fleet }) => Object.assign(fleet.chat, { respond }),
    ({ fleet, traffic }) => Object.assign(fleet.chat, { respond: traffic.hear }),
  );

/** SIGQUIT ends it with no checkpoint, so it starts by recovering from its log. */
async function crashPostgres({ fleet, complain }: Scene): Promise<void> {
  fleet.postgres.signal("SIGQUIT");
  await fleet.postgres.stop();
  for (const { name, url } of fleet.gateways) {
    const message = { id: randomUUID(), chat: "unstored", user: "someone", text: "Anyone there?" };
    const status = await postTo(`${url}/channels/hook`, message, 15_000);
    if (status !== 503) complain(`With Postgres down, ${name} answered ${status} and not 503.`);
  }
}

const closeAlertsChat = ({ fleet, traffic }: Scene) =>
  Object.assign(fleet.chat, { respond: (body: WebhookBody) => (body.chat === "alerts" ? 503 : traffic.hear(body)) });

const uniquely = (name: string) => `${name}${randomUUID().slice(0, 8)}`;

const longChatOutage: Fault = async (scene) => {
  closeAlertsChat(scene);
  await scene.traffic.alert(uniquely("Outage"));
  await sleep(1.5 * GIVE_UP_AFTER_MS);
  scene.fleet.chat.respond = scene.traffic.hear;
  return undefined;
};

async function fillDisk({ fleet, complain }: Scene): Promise<void> {
  fleet.disk.fill();
  for (const { name, url } of fleet.gateways) {
    const { status } = await fetch(`${url}/readyz`);
    if (status !== 503) complain(`With the disk full, ${name}'s /readyz answered ${status} and not 503.`);
  }
}

/** As when a migration or a report holds a table, on a server that sets a limit for everyone. */
const statementTimeout: Fault = async ({ fleet: { postgres }, traffic }) => {
  const limitTo = async (limit: string) => {
    await query(postgres.url, `alter system set statement_timeout = ${limit}`);
    await query(postgres.url, "select pg_reload_conf()");
  };
  await limitTo("'500ms'");
  const hold = `set statement_timeout = 0; begin; lock table incidents; select pg_sleep(${OUTAGE_MS / 1000}); commit`;
  await Promise.all([query(postgres.url, hold), sleep(500).then(() => traffic.alert(uniquely("Timeout")))]);
  await limitTo("default");
  return undefined;
};

/** The alert source, its channel and its policy all get new names, with one page still queued and one recovery to come. */
const changeConfig: Fault = async (scene) => {
  const { fleet, traffic } = scene;
  const ending = uniquely("Renamed");
  closeAlertsChat(scene);
  for (const name of [ending, uniquely("Queued")]) await traffic.alert(name);
  await sleep(1000);
  await Promise.all(fleet.gateways.map(({ stop }) => stop()));
  fleet.edition++;
  fleet.chat.respond = traffic.hear;
  for (const { configure } of fleet.members) configure(fleet.edition);
  await Promise.all(fleet.gateways.map(({ restart }) => restart()));
  await traffic.alert(ending, "resolved");
  return undefined;
};

export const FAULTS: Record<string, Fault> = {
  "kill a worker": kill("workers"),
  "kill a gateway": kill("gateways"),
  "freeze a worker": freeze("workers"),
  "freeze a gateway": freeze("gateways"),
  async "flush Redis"({ fleet }) {
    const redis = new Redis(fleet.redis.url);
    await redis.flushall().finally(() => redis.disconnect());
    return undefined;
  },
  "restart Redis": outage(
    ({ fleet }) => fleet.redis.stop(),
    ({ fleet }) => fleet.redis.restart(),
  ),
  "restart Postgres": outage(crashPostgres, ({ fleet }) => fleet.postgres.restart()),
  "the model fails": modelDoes(() => ({ status: 500 })),
  "the model hangs": modelDoes(never),
  "the platform fails": platformDoes(() => 500),
  "the platform hangs": platformDoes(never),
  "a long chat outage": longChatOutage,
  "a full disk": outage(fillDisk, ({ fleet }) => fleet.disk.free()),
  "a statement timeout": statementTimeout,
  "a changed config": changeConfig,
};
