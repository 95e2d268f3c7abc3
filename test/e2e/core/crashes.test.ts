import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it, onTestFinished } from "vitest";
import { HOOK_SECRET, type Installation, install, usersOf } from "../../support/dutyroom.ts";
import { gate } from "../../support/gate.ts";
import { serve } from "../../support/program.ts";
import { describeWith, freePort, startPostgres } from "../../support/servers.ts";
import { cluster, describeInBothModes, embedded, tempDir } from "../../support/stores.ts";

const CHATS = 12;
const PER_CHAT = 15;
const TOTAL = CHATS * PER_CHAT;
const PATIENCE = { timeout: 100_000 };

/** Two steps a message, so that kills also fall between a checkpoint and the answer. */
const script = async ({ lastUserText, toolResults }) => {
  await sleep(25);
  return toolResults.length > 0 ? `re ${lastUserText.split("] ").at(-1)}` : { toolCalls: [{ name: "host_memory" }] };
};

/** Each chat sends in order, and sends again until it is acknowledged, as a platform does. */
function sendLoad(installation: Installation, url: () => string | undefined) {
  const { post } = usersOf(installation, url);
  const chats = Array.from({ length: CHATS }, async (_, chat) => {
    for (let n = 0; n < PER_CHAT; n++) {
      const message = { id: `${chat}-${n}`, chat: `c${chat}`, user: "alice", text: `m${chat}-${n}` };
      for (let tries = 0; tries < 1000; tries++) {
        if ((await post("/channels/hook", message, HOOK_SECRET).catch(() => undefined))?.status === 202) break;
        await sleep(100);
      }
      await sleep(40);
    }
  });
  return Promise.all(chats);
}

const answeredSoFar = ({ receiver }: Installation) =>
  new Set(receiver.received.flatMap(({ replyTo }) => replyTo ?? [])).size;

const untilAnswered = (installation: Installation, count: number) =>
  expect.poll(() => answeredSoFar(installation), PATIENCE).toBeGreaterThanOrEqual(count);

async function expectOneReplyEachInOrder(installation: Installation, gatewayDataDirs: string[]) {
  await untilAnswered(installation, TOTAL);
  for (let chat = 0; chat < CHATS; chat++) {
    const replies = installation.receiver.received.filter((body) => body.chat === `c${chat}` && body.replyTo);
    const distinct = [...new Map(replies.map((body) => [body.id, body])).values()];
    expect(distinct.map(({ replyTo, text }) => `${replyTo}: ${text}`)).toEqual(
      Array.from({ length: PER_CHAT }, (_, n) => `${chat}-${n}: re m${chat}-${n}`),
    );
  }
  expect(installation.model.refusals).toEqual([]);

  for (const dataDir of gatewayDataDirs) {
    const answers = () => mirrorFiles(dataDir).filter(({ type, kind }) => type === "message.out" && kind === "answer");
    await expect.poll(() => answers().length, PATIENCE).toBe(TOTAL);
    const lines = mirrorFiles(dataDir);
    expect(lines.map(({ seq }) => seq)).toEqual(lines.map((_, at) => at + 1));
    expect(lines.filter(({ type }) => type === "message.in")).toHaveLength(TOTAL);
  }
}

function mirrorFiles(dataDir: string) {
  const folder = join(dataDir, "mirror");
  const files = readdirSync(folder).filter((name) => name.endsWith(".ndjson"));
  const text = files
    .sort()
    .map((name) => readFileSync(join(folder, name), "utf8"))
    .join("");
  return text
    .split("\n")
    .slice(0, -1)
    .map((line) => JSON.parse(line));
}

function startRole(installation: Installation, role: string, dataDir = tempDir(), port = 0) {
  return serve(["--config", installation.writeConfig({ dataDir, port }), "--role", role], installation.env);
}

// Four starts of the embedded database take minutes on a busy machine.
describe("embedded, under load", { timeout: 360_000 }, () => {
  it("answers every acknowledged message once and in order through repeated kill -9", async () => {
    const installation = await install({ mode: embedded, script });
    const start = () => startRole(installation, "all", installation.dataDir);
    let server = await start();
    const load = sendLoad(installation, () => server.url);
    for (const answered of [10, 70, 130]) {
      await untilAnswered(installation, answered);
      await server.kill();
      server = await start();
    }
    await load;
    await expectOneReplyEachInOrder(installation, [installation.dataDir]);
  });
});

describeWith(["postgres", "redis"], "a cluster", () => {
  it("answers every acknowledged message once and in order through a killed worker and flushed Redis", async () => {
    const installation = await install({ mode: cluster, script });
    const dataDirs = [tempDir(), tempDir()];
    const [first, second, doomed] = await Promise.all([
      startRole(installation, "gateway", dataDirs[0]),
      startRole(installation, "gateway", dataDirs[1]),
      startRole(installation, "worker"),
      startRole(installation, "worker"),
    ]);
    let turn = 0;
    const load = sendLoad(installation, () => (turn++ % 2 ? first : second).url);
    await untilAnswered(installation, 20);
    await doomed.kill();
    await installation.redis?.flush();
    await untilAnswered(installation, 90);
    await installation.redis?.flush();
    await load;
    await expectOneReplyEachInOrder(installation, dataDirs);
  });

  it("resumes a frozen worker's run from its checkpoint, and lets it commit nothing when it thaws", async () => {
    const thawed = gate();
    let answers = 0;
    const installation = await install({
      mode: cluster,
      async script({ toolResults }) {
        if (toolResults.length === 0) return { toolCalls: [{ name: "host_memory" }] };
        if (++answers > 1) return "from the second worker";
        await thawed.opened;
        return "from the frozen worker";
      },
    });
    const [gateway, frozen] = await Promise.all([
      startRole(installation, "gateway"),
      startRole(installation, "worker"),
    ]);
    const users = usersOf(installation, () => gateway.url);
    const id = await users.say("memory?");
    await expect.poll(() => answers).toBe(1);
    frozen.child.kill("SIGSTOP");
    thawed.open();
    await startRole(installation, "worker");
    expect((await users.replyTo(id)).text).toBe("from the second worker");

    frozen.child.kill("SIGCONT");
    await expect.poll(() => frozen.output.stderr).toContain("the lease has passed to another worker");
    const lines = await users.mirror();
    expect(lines.filter(({ kind }) => kind === "answer")).toHaveLength(1);
    expect(lines.filter(({ type }) => type === "tool.finished")).toHaveLength(1);
    expect(installation.model.requests).toHaveLength(3);
  });

  it("keeps answering with Redis down, and refuses with 503 only while Postgres is", async () => {
    const postgres = await startPostgres();
    onTestFinished(postgres.stop);
    const installation = await install({ mode: cluster, script, env: { DUTYROOM_DATABASE_URL: postgres.url } });
    const server = await startRole(installation, "all");
    const users = usersOf(installation, () => server.url);
    await installation.redis?.stop();
    expect((await users.ask("one")).text).toBe("re one");

    await postgres.halt();
    const message = { id: "2", chat: "ops", user: "alice", text: "two" };
    expect((await users.post("/channels/hook", message, HOOK_SECRET)).status).toBe(503);
    expect([(await users.get("/healthz")).status, (await users.get("/readyz")).status]).toEqual([200, 503]);
    await postgres.restart();
    expect((await users.ask("two", message)).text).toBe("re two");
  });
});

describeInBothModes("stopping", (mode) => {
  it("sends a reply again under the same id when killed between the send and its receipt", async () => {
    const installation = await install({ mode, script });
    const { receiver, dataDir } = installation;
    const port = await freePort();
    const server = await startRole(installation, "all", dataDir, port);
    const users = usersOf(installation, () => server.url);
    receiver.respond = async () => {
      await server.kill();
      return 200;
    };
    const first = await users.ask("hello");
    await server.exited;
    await startRole(installation, "all", dataDir, port);
    await users.ask("again");
    expect(receiver.received).toEqual([first, first, expect.objectContaining({ text: "re again" })]);
  });

  it("exits cleanly on SIGTERM, and finishes the interrupted run after the next start", async () => {
    const installation = await install({
      mode,
      script: () => gate().opened.then(() => "never"),
      toml: '[worker]\nshutdown_grace = "200ms"',
    });
    let server = await startRole(installation, "all", installation.dataDir);
    const users = usersOf(installation, () => server.url);
    const id = await users.say("slow one");
    await expect.poll(() => installation.model.requests).toHaveLength(1);
    expect((await server.kill("SIGTERM")).code).toBe(0);
    expect(mirrorFiles(installation.dataDir)).toMatchObject([{ type: "message.in", text: "slow one" }]);

    installation.model.script = () => "done";
    server = await startRole(installation, "all", installation.dataDir);
    expect((await users.replyTo(id)).text).toBe("done");
  });
});
