// Compares an idle server's CPU time with no schedules and with 10,000. Linux only, since it reads /proc.
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { HEADERS, Servers } from "./servers.ts";

const [SCHEDULES = 10_000, SECONDS = 60] = process.argv.slice(2).map(Number);
const MOST_PERCENT_MORE = 1;
const ZONES = ["Asia/Shanghai", "Europe/Berlin", "America/New_York"];
/** /proc counts hundredths of a second, so ticks in a second are a percentage of one core. */
function ticksOf(pid: number): number {
  const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ").at(-1)?.split(" ") ?? [];
  const ownAndReaped = fields.slice(11, 15).reduce((sum, ticks) => sum + Number(ticks), 0);
  return childrenOf(pid).reduce((sum, child) => sum + ticksOf(child), ownAndReaped);
}

function childrenOf(pid: number): number[] {
  return readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").split(" ").filter(Boolean).map(Number);
}

/** Of Dutyroom, Postgres and Redis together, once the work of starting or storing has died down. */
async function idlePercent(): Promise<number> {
  const ticks = () => childrenOf(process.pid).reduce((sum, pid) => sum + ticksOf(pid), 0);
  await sleep(SECONDS * 500);
  const before = ticks();
  await sleep(SECONDS * 1000);
  return (ticks() - before) / SECONDS;
}

async function createSchedules(url: string): Promise<void> {
  const farWeekday = (new Date().getUTCDay() + 3) % 7;
  for (let n = 0; n < SCHEDULES; n++) {
    const timing = { cron: `${n % 60} ${n % 24} * * ${farWeekday}`, timezone: ZONES[n % ZONES.length] };
    const body = JSON.stringify({ name: `job-${n}`, ...timing, playbook: "health", deliverTo: ["hook:ops"] });
    const response = await fetch(`${url}/api/schedules`, { method: "POST", headers: HEADERS, body });
    const answer = await response.text();
    if (!response.ok) throw new Error(`Creating a schedule answered ${response.status}: ${answer}`);
  }
}

const servers = new Servers();
try {
  const { url } = await servers.dutyroom();
  const without = await idlePercent();
  await createSchedules(url);
  const withThem = await idlePercent();
  console.log("| Idle schedules | CPU of Dutyroom, Postgres and Redis, in % of one core |\n|---|---|");
  console.log(`| 0 | ${without.toFixed(2)} |\n| ${SCHEDULES} | ${withThem.toFixed(2)} |`);
  if (!(without > 0 && withThem - without <= MOST_PERCENT_MORE)) {
    console.error(`Missed the target: at most ${MOST_PERCENT_MORE}% of one core more.`);
    process.exitCode = 1;
  }
} finally {
  await servers.stop();
}
