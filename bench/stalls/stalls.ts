// Pages beside loads that could stall paging, under a cap on memory and time. docs/benchmarks.md has the method.
import { parseArgs } from "node:util";
import { pino } from "pino";
import { openStore } from "../../core/db/open.ts";
import { describeError } from "../../core/util/errors.ts";
import { seconds } from "../measure.ts";
import { pagerOf, slowestPageDuring } from "../pages.ts";
import { memoryMb, Servers } from "../servers.ts";
import { backup } from "./backup.ts";
import type { Case } from "./case.ts";
import { distinctAlerts, emptyAlerts } from "./large-requests.ts";
import { unreadStream } from "./unread-streams.ts";

const CASES: Case[] = [
  unreadStream("unread-events", "/api/events?after=0"),
  unreadStream("unread-mirror", "/api/mirror"),
  backup,
  emptyAlerts("empty-refused", 300_000),
  emptyAlerts("empty-read", 50_000),
  distinctAlerts("storm", 50_000),
  distinctAlerts("incidents", 5000, "incidents.storm_threshold = 10000"),
];

const PAGE_WITHIN_MS = 2000;
const MOST_MS = 180_000;
/** An embedded database takes about 200 MB of its process. */
const MOST_MB = { embedded: 768, cluster: 512 };
const WATCH_EVERY_MS = 50;

/** So many that none gets enough pages in a minute to make a storm. */
const OTHER_CHATS = 30;
const ROUTES = Array.from(
  { length: OTHER_CHATS },
  (_, n) => `alert_routes.other${n} = { matchers = ['team="other${n}"'], deliver_to = ["hook:other${n}"] }`,
).join("\n");

type Mode = keyof typeof MOST_MB;
type Program = Awaited<ReturnType<Servers["serve"]>>["program"];

const { values: flags } = parseArgs({
  options: { only: { type: "string" }, mode: { type: "string" }, product: { type: "string" } },
});

async function startProgram(servers: Servers, { store, toml = "" }: Case, mode: Mode) {
  const dataDir = servers.folder();
  const databaseUrl = mode === "cluster" ? (await servers.postgres()).url : undefined;
  const { db, close } = await openStore({ dataDir, databaseUrl, log: pino({ level: "error" }) });
  await store?.(db);
  await db.execute("vacuum (analyze)");
  await close();
  const env = databaseUrl && { DUTYROOM_DATABASE_URL: databaseUrl, DUTYROOM_REDIS_URL: (await servers.redis()).url };
  return servers.serve({ checkout: flags.product, toml: `${ROUTES}\n${toml}`, env, dataDir });
}

/** Kills the program at a cap, as a container's limit would. WebAssembly reserves too much space for `ulimit -v`. */
function capped(program: Program, mostMb: number) {
  const deadline = performance.now() + MOST_MS;
  let peakMb = 0;
  let timer: NodeJS.Timeout;
  const broken = new Promise<never>((_resolve, reject) => {
    timer = setInterval(() => {
      try {
        peakMb = memoryMb(program.pid(), "VmHWM");
        if (peakMb > mostMb) throw new Error(`Killed at the cap of ${mostMb} MB`);
        if (performance.now() > deadline) throw new Error(`Killed at the cap of ${seconds(MOST_MS)}`);
      } catch (error) {
        program.signal("SIGKILL");
        reject(error);
      }
    }, WATCH_EVERY_MS);
  });
  return { broken, peakMb: () => peakMb, lift: () => clearInterval(timer) };
}

async function measure(servers: Servers, load: Case, mode: Mode) {
  const served = await startProgram(servers, load, mode);
  const page = pagerOf(served);
  let pages = 0;
  const pageUnrelated = () => page("am", "PaymentsDown", { team: `other${pages++ % OTHER_CHATS}` });
  // The first page after a start also loads code.
  await pageUnrelated();
  const cap = capped(served.program, MOST_MB[mode]);
  const start = performance.now();
  const work = load.run(served);
  const [outcome, pageMs] = await Promise.race([
    Promise.all([work, slowestPageDuring(work, pageUnrelated)]),
    cap.broken,
  ])
    .catch((error) => [describeError(error), Number.NaN] as const)
    .finally(cap.lift);
  return { outcome, pageMs, peakMb: cap.peakMb(), tookMs: performance.now() - start };
}

const chosen = (list: string | undefined, name: string) => list?.split(",").includes(name) ?? true;

const runs = CASES.filter(({ name }) => chosen(flags.only, name)).flatMap((load) =>
  (["embedded", "cluster"] as const).filter((mode) => chosen(flags.mode, mode)).map((mode) => ({ load, mode })),
);
if (runs.length === 0) {
  throw new Error(`--only takes ${CASES.map(({ name }) => name).join(", ")}, and --mode takes embedded, cluster.`);
}

console.log("| Case | Mode | Outcome | Took | Slowest page | Peak memory |\n|---|---|---|---|---|---|");
let hasMissed = false;
for (const { load, mode } of runs) {
  const servers = new Servers();
  const { outcome, pageMs, peakMb, tookMs } = await measure(servers, load, mode).finally(() => servers.stop());
  const cells = [load.name, mode, outcome, seconds(tookMs), seconds(pageMs), `${Math.round(peakMb)} MB`];
  console.log(`| ${cells.join(" | ")} |`);
  hasMissed ||= !(pageMs <= PAGE_WITHIN_MS);
}
if (hasMissed) console.error(`Missed a target: a page within ${seconds(PAGE_WITHIN_MS)}, and no cap reached.`);
// A case whose program was killed may still be waiting for it.
process.exit(hasMissed ? 1 : 0);
