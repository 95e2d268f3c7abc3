import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { Redis } from "ioredis";
import { type Fleet, script } from "./fleet.ts";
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
};
