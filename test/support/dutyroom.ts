import { randomUUID } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { SERVER } from "../../core/audit/audit.ts";
import { parseDuration } from "../../core/util/clock.ts";
import { startApp } from "../../src/app.ts";
import { loadSettings } from "../../src/config.ts";
import { tempDir, tidyAfterTest } from "./cleanup.ts";
import { type Script, startScriptedModel } from "./scripted-model/server.ts";
import { type Mode, quickestMode } from "./stores.ts";
import { startWebhookReceiver, type WebhookBody } from "./webhook-receiver.ts";
import { workUnderWay } from "./work-under-way.ts";

export const HOOK_SECRET = "hook-secret-for-tests";
export const ADMIN_TOKEN = "admin-token-for-tests";

export interface Plan {
  mode?: Mode;
  /** Without one, no model is configured. */
  script?: Script;
  /** More keys for `[server]`, `[channels.hook]` and `[profiles.main]`, and more tables. */
  server?: string;
  hook?: string;
  profile?: string;
  toml?: string;
  env?: Record<string, string>;
  port?: number;
}

/** Keeps running, so that timers and rate limits work, and can be pushed forward. */
export function testClock() {
  let [aheadMs, wrongByMs] = [0, 0];
  return {
    now: () => new Date(Date.now() + aheadMs + wrongByMs),
    runningMs: () => performance.now() + aheadMs,
    advance(duration: string) {
      aheadMs += parseDuration(duration) ?? Number.NaN;
    },
    /** Changes the time that it shows while none passes, as a wrong clock or downtime does. `-` sets it back. */
    jump(duration: string) {
      wrongByMs += (duration.startsWith("-") ? -1 : 1) * (parseDuration(duration.replace("-", "")) ?? Number.NaN);
    },
  };
}

/**
 * A store and a config with a webhook channel `hook`, on which `root` is an admin, `alice` and `bob` are operators and
 * `vera` is a viewer. Nothing is started.
 */
export async function install({ mode = quickestMode, script, ...plan }: Plan = {}) {
  const [store, receiver, model] = await Promise.all([
    mode.prepare(),
    startWebhookReceiver(HOOK_SECRET),
    startScriptedModel(script),
  ]);
  tidyAfterTest(receiver.stop);
  tidyAfterTest(model.stop);
  const people = Object.entries({ root: "admin", alice: "operator", bob: "operator", vera: "viewer" })
    .filter(([name]) => !plan.toml?.includes(`[people.${name}]`))
    .map(([name, role]) => `[people.${name}]\nrole = "${role}"\naccounts = ["hook:${name}"]`);

  function writeConfig({ dataDir = store.dataDir, port = plan.port ?? 0 } = {}) {
    const file = join(tempDir(), "config.toml");
    const tables = [
      `[server]\nport = ${port}\ndata_dir = '${dataDir}'\n${plan.server ?? ""}`,
      `[channels.hook]\ntype = "webhook"\nsecret = "${HOOK_SECRET}"\nreply_url = "${receiver.url}"\n${plan.hook ?? ""}`,
      script ? model.profileToml("main") + (plan.profile ?? "") : "",
      ...people,
      plan.toml ?? "",
    ];
    writeFileSync(file, tables.join("\n\n"));
    return file;
  }
  return {
    ...store,
    env: { ...store.env, DUTYROOM_ADMIN_TOKEN: ADMIN_TOKEN, ...plan.env },
    receiver,
    model,
    writeConfig,
  };
}

export type Installation = Awaited<ReturnType<typeof install>>;

interface Said {
  id?: string;
  chat?: string;
  user?: string;
  thread?: string;
  replyTo?: string;
}

/** What people and scripts do to a server, and what they see come back. */
export function usersOf({ receiver }: Installation, url: () => string | undefined) {
  const post = (path: string, body: unknown, key: string) =>
    fetch(`${url()}${path}`, {
      method: "POST",
      headers: { authorization: `Bearer ${key}`, "content-type": "application/json" },
      body: typeof body === "string" ? body : JSON.stringify(body),
    });
  const get = (path: string, key = ADMIN_TOKEN) =>
    fetch(`${url()}${path}`, { headers: { authorization: `Bearer ${key}` } });

  /** Returns the message's id once it is acknowledged. */
  async function say(text: string, said: Said = {}) {
    const message = { id: randomUUID(), chat: "ops", user: "alice", text, ...said };
    expect((await post("/channels/hook", message, HOOK_SECRET)).status).toBe(202);
    return message.id;
  }

  async function heard(matches: (body: WebhookBody) => boolean) {
    await expect
      .poll(() => receiver.received.some(matches) || receiver.received, { message: String(matches) })
      .toBe(true);
    return receiver.received.find(matches) as WebhookBody;
  }

  const replyTo = (id: string) => heard((body) => body.replyTo === id);

  async function mirror(path = "/api/mirror") {
    const text = await (await get(path)).text();
    return text.split("\n").flatMap((line) => (line ? [JSON.parse(line)] : []));
  }

  return {
    post,
    get,
    say,
    heard,
    replyTo,
    mirror,
    ask: async (text: string, said?: Said) => replyTo(await say(text, said)),
    seenIn: (chat: string) => receiver.received.filter((body) => body.chat === chat),
    api: async (path: string, body?: unknown, key = ADMIN_TOKEN) =>
      (await (body ? post(path, body, key) : get(path, key))).json(),
  };
}

/** The whole product in this process, on a clock that the test controls. */
export async function startDutyroom({
  clock = testClock(),
  role = "all",
  ...plan
}: Plan & { role?: "all" | "gateway"; clock?: ReturnType<typeof testClock> } = {}) {
  const installation = await install(plan);
  const logs: Record<string, unknown>[] = [];
  const logTo = { write: (line: string) => void logs.push(JSON.parse(line)) };
  const file = installation.writeConfig();
  const start = async () => startApp(await loadSettings(file, installation.env), { role, clock, logTo });
  let app = await start();
  tidyAfterTest(() => app.stop());
  const users = usersOf(installation, () => app.url);

  return {
    ...installation,
    ...users,
    clock,
    logs,
    file,
    get app() {
      return app;
    },
    async restart(editConfig = (toml: string) => toml) {
      await app.stop();
      writeFileSync(file, editConfig(readFileSync(file, "utf8")));
      app = await start();
    },
    /** Edits the file and has it applied with no restart. Throws if it is wrong. */
    reload(editConfig = (toml: string) => toml) {
      writeFileSync(file, editConfig(readFileSync(file, "utf8")));
      return app.live.reload(SERVER);
    },
    /** Waits until all that is due has been done and delivered, so a test can assert that nothing more was said. */
    async settle() {
      let lastSeen = "";
      await expect
        .poll(async () => {
          const before = await workUnderWay(app.runtime);
          // A turn for every job is costly, and work that moves by itself needs none yet.
          const isMoving = before.length > 0 && before.join() !== lastSeen;
          lastSeen = before.join();
          if (isMoving) return before;
          await app.runtime.background.runAll();
          return [...before, ...(await workUnderWay(app.runtime))];
        })
        .toEqual([]);
    },
  };
}

export type Dutyroom = Awaited<ReturnType<typeof startDutyroom>>;
