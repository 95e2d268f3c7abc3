// Runs the product beside a bare pipeline on the same stack. docs/benchmarks.md has the method.
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { request } from "undici";
import { cpuMs, HEADERS, memoryMb, SECRET } from "../servers.ts";
import { addedBy } from "./commands.ts";
import { flood, median, percentile, trickle } from "./load.ts";
import { ANSWER, startOutside } from "./outside.ts";
import { storePast } from "./past.ts";
import { type Mode, onSite, type Plan, type Site } from "./site.ts";

const { values: flags } = parseArgs({
  options: { only: { type: "string" }, mode: { type: "string" }, scale: { type: "string", default: "1" } },
});
const scaled = (size: number) => Math.ceil(size * Number(flags.scale));

const WARM_UP = 600;
const IDLE_MS = 10_000;

function report({ mode }: Plan, measure: string, result: string, target: string, isMet: boolean): void {
  console.log(`| ${mode} | ${measure} | ${result} | ${target} | ${isMet ? "met" : "missed"} |`);
  if (!isMet) process.exitCode = 1;
}

const ratio = (ours: number, theirs: number, unit: string) =>
  `${(ours / theirs).toFixed(2)} × (${ours.toFixed(unit === "ms" ? 1 : 0)} against ${theirs.toFixed(unit === "ms" ? 1 : 0)} ${unit})`;

async function pace(plan: Plan) {
  const measure = async (site: Site) => {
    await flood(site, scaled(WARM_UP));
    const p99 = percentile(await trickle(site, scaled(1000), 50), 0.99);
    return { p99, rate: await flood(site, scaled(3000)) };
  };
  const [bare, ours] = [await onSite({ ...plan, bare: true }, measure), await onSite(plan, measure)];
  report(
    plan,
    "Answered a second",
    ratio(ours.rate, bare.rate, "a second"),
    "at least 0.6 ×",
    ours.rate >= 0.6 * bare.rate,
  );
  report(plan, "p99 at 50 a second", ratio(ours.p99, bare.p99, "ms"), "at most 3 ×", ours.p99 <= 3 * bare.p99);
}

async function msToFirstToken(url: string): Promise<number> {
  const body = JSON.stringify({ model: "sre", stream: true, messages: [{ role: "user", content: "How is it?" }] });
  const start = performance.now();
  let firstMs: number | undefined;
  for await (const chunk of (await request(`${url}/v1/chat/completions`, { method: "POST", headers: HEADERS, body }))
    .body) {
    if (String(chunk).includes(`"content":"${ANSWER.slice(0, 3)}`)) firstMs ??= performance.now() - start;
  }
  if (firstMs === undefined) throw new Error(`${url} streamed no answer.`);
  return firstMs;
}

const token = (plan: Plan) =>
  onSite(plan, async ({ url }) => {
    const through = (to: string) => median(scaled(200), () => msToFirstToken(to));
    await through(url);
    const addedMs = (await through(url)) - (await through(plan.outside.url));
    report(plan, "Added before the first token, p50", `${addedMs.toFixed(1)} ms`, "under 25 ms", addedMs < 25);
  });

const API_CLIENTS = 16;
const RELEASED_COMPLETIONS_A_SECOND = 48;

/** With a stored key, which has to be looked up, and no session. */
const completions = (plan: Plan) =>
  onSite(plan, async ({ url }) => {
    async function post(path: string, json: object, headers = HEADERS) {
      const { statusCode, body } = await request(url + path, { method: "POST", headers, body: JSON.stringify(json) });
      const text = await body.text();
      if (statusCode >= 300) throw new Error(`${path} answered ${statusCode}: ${text}`);
      return text;
    }
    const { key } = JSON.parse(await post("/api/keys", { name: "bench", role: "viewer", requestsPerMinute: 100_000 }));
    const question = { model: "sre", messages: [{ role: "user", content: "How is it?" }] };
    async function rateOf(requests: number) {
      const start = performance.now();
      let left = requests;
      const client = async () => {
        while (left-- > 0) await post("/v1/chat/completions", question, { ...HEADERS, authorization: `Bearer ${key}` });
      };
      await Promise.all(Array.from({ length: API_CLIENTS }, client));
      return requests / ((performance.now() - start) / 1000);
    }
    await rateOf(scaled(WARM_UP));
    const [rate, least] = [await rateOf(scaled(2000)), 3 * RELEASED_COMPLETIONS_A_SECOND];
    report(plan, "Stateless completions a second", rate.toFixed(0), `at least ${least}`, rate >= least);
  });

const turnMs = async ({ say }: Site, chat: string) => (await say(chat)).answered;
const longSession = (site: Site) => median(scaled(1000), () => turnMs(site, "long"));

const compareTurns = (plan: Plan, measure: string, ms: number, freshMs: number) =>
  report(plan, measure, ratio(ms, freshMs, "ms"), "at most 1.3 ×", ms <= 1.3 * freshMs);

/** The two kinds take turns, so that the machine's drift falls on both. */
const session = (plan: Plan) =>
  onSite(plan, async (site) => {
    await longSession(site);
    const fresh: number[] = [];
    const longMs = await median(scaled(200), async (round) => {
      fresh.push(await turnMs(site, `fresh-${round}`));
      return turnMs(site, "long");
    });
    compareTurns(plan, "A turn in a 1,000-turn session", longMs, percentile(fresh, 0.5));
  });

const million = (plan: Plan) =>
  onSite(plan, async (site) => {
    const warmTurnMs = async (chats: string) => {
      await longSession(site);
      return median(scaled(200), (round) => turnMs(site, `${chats}-${round}`));
    };
    const freshMs = await warmTurnMs("fresh");
    for (const { stop } of site.processes) await stop();
    await storePast(site, scaled(1_000_000));
    for (const { restart } of site.processes) await restart();
    compareTurns(plan, "A turn with a million stored messages", await warmTurnMs("later"), freshMs);
  });

const waiting = (plan: Plan) =>
  onSite({ ...plan, concurrency: 1000 }, async (site) => {
    const { model } = plan.outside;
    // Creating the embedded database has a higher peak than any work.
    for (const { restart } of site.processes) await restart();
    Object.assign(model, { delayMs: 10_000, mostWaiting: 0 });
    await flood(site, 1000, 1000).finally(() => Object.assign(model, { delayMs: 0 }));
    const peakMb = memoryMb(site.processes.at(-1)?.pid(), "VmHWM");
    const result = `${model.mostWaiting} at once, ${peakMb.toFixed(0)} MB`;
    report(plan, "Waiting on a 10 s model", result, "1,000, under 600 MB", model.mostWaiting >= 1000 && peakMb < 600);
  });

const idleMemory = (plan: Plan) =>
  onSite(plan, async ({ processes }) => {
    const [mostMb, mostMs] = plan.mode === "cluster" ? [180, 2000] : [500, 3000];
    for (const { role, stop, restart, pid } of processes) {
      const readyMs = await median(3, async () => {
        await stop();
        const start = performance.now();
        await restart();
        return performance.now() - start;
      });
      await sleep(IDLE_MS);
      const mb = memoryMb(pid(), "VmRSS");
      const [result, target] = [
        `${mb.toFixed(0)} MB, ${(readyMs / 1000).toFixed(1)} s`,
        `under ${mostMb} MB and ${mostMs / 1000} s`,
      ];
      report(plan, `Idle and start, role ${role}`, result, target, mb < mostMb && readyMs < mostMs);
    }
  });

const ON_CALL = `people.alice = { role = "operator", accounts = ["hook:alice"] }
  alert_sources.am = { type = "alertmanager", secret = "${SECRET}", deliver_to = ["hook:ops"], escalation = "default" }
  rotas.primary = { people = ["alice"], timezone = "UTC", start = "2026-01-05" }
  escalations.default = { notify = ["oncall:primary"] }
  schedules.yearly = { cron = "0 9 1 1 *", timezone = "UTC", playbook = "health", deliver_to = ["hook:ops"] }`;

const idleCpu = (plan: Plan) =>
  onSite({ ...plan, toml: ON_CALL }, async ({ processes }) => {
    await sleep(3 * IDLE_MS);
    const before = processes.map(({ pid }) => cpuMs(pid()));
    await sleep(6 * IDLE_MS);
    for (const [at, { role, pid }] of processes.entries()) {
      const percent = (100 * (cpuMs(pid()) - Number(before[at]))) / (6 * IDLE_MS);
      report(plan, `Idle CPU, role ${role}`, `${percent.toFixed(2)}% of a core`, "under 1%", percent < 1);
    }
  });

const idle = (plan: Plan) => idleMemory(plan).then(() => idleCpu(plan));

const command = (plan: Plan) =>
  onSite(plan, async ({ store }) => {
    for (const typed of ["ask /status", "console", "audit verify", "--help"]) {
      const { wallMs, cpuMs: usedMs } = await addedBy(typed, store.dataDir, scaled(21));
      const result = `${wallMs.toFixed(0)} ms, ${usedMs.toFixed(0)} ms of CPU`;
      report(plan, `Added to Node's start by \`dutyroom ${typed}\``, result, "under 150 ms", wallMs < 150);
    }
  });

const MEASURES = { pace, completions, token, command, session, million, waiting, idle };

function chosen<Name extends string>(flag: string, given: string | undefined, all: Name[]): Name[] {
  const names = given?.split(",") ?? all;
  if (names.every((name) => all.some((known) => known === name))) return names as Name[];
  console.error(`--${flag} takes any of ${all.join(",")}.`);
  process.exit(2);
}

const modes = chosen<Mode>("mode", flags.mode, ["cluster", "embedded"]);
const names = chosen("only", flags.only, Object.keys(MEASURES) as (keyof typeof MEASURES)[]);
const outside = await startOutside();
console.log("| Mode | Measure | Result | Target | |\n| --- | --- | --- | --- | --- |");
for (const mode of modes) for (const name of names) await MEASURES[name]({ mode, outside });
outside.stop();
