import { hostname } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import type { Db } from "../../core/db/store.ts";
import type { Digests } from "../../core/entries/stored.ts";
import {
  type ConfigState,
  type ProcessReport,
  processReports,
  readState,
  saveReport,
} from "../../core/entries/stored.ts";
import type { Runtime } from "../../core/runtime/runtime.ts";
import { SECOND_MS } from "../../core/util/clock.ts";
import type { OtherProcess } from "../entries/service.ts";
import { differingSections } from "./changes.ts";

export const REPORT_EVERY_MS = 30 * SECOND_MS;
const GONE_AFTER_MS = 2.5 * REPORT_EVERY_MS;

/** One that missed the signal notices within a second. */
const ANSWER_WITHIN_MS = 5 * SECOND_MS;
const LOOK_EVERY_MS = 100;

/** Tells the rest of a cluster which files this process runs on. */
export function report(
  db: Db,
  { processId, background }: Runtime,
  own: Omit<ProcessReport, "id" | "name">,
): Promise<void> {
  const name = `${background.roles.join(" and ")} on ${hostname()}, pid ${process.pid}`;
  return saveReport(db, { id: processId, name, ...own }, GONE_AFTER_MS);
}

/** A gateway is running on newer files than these. */
export async function isOutdated(db: Db, ours: Digests, wanted: ConfigState): Promise<boolean> {
  const isWanted = (digests: Digests) => differingSections(wanted.digests, digests).length === 0;
  if (isWanted(ours)) return false;
  return (await processReports(db)).some(({ name, digests }) => name.startsWith("gateway") && isWanted(digests));
}

export async function otherProcesses({ db, processId }: Runtime): Promise<OtherProcess[]> {
  const [wanted, reports] = await Promise.all([readState(db), processReports(db)]);
  return reports.filter(({ id }) => id !== processId).map((one) => compare(one, wanted));
}

function compare(
  { name, reloadedAt, digests, problem, needsRestart }: ProcessReport,
  wanted: ConfigState,
): OtherProcess {
  const differsIn = differingSections(wanted.digests, digests);
  const applied = differsIn.length > 0 ? "differs" : "applied";
  const answered = problem ? "refused" : applied;
  return { name, state: reloadedAt < wanted.reloadedAt ? "silent" : answered, differsIn, problem, needsRestart };
}

export async function untilOthersAnswer(runtime: Runtime): Promise<void> {
  const deadline = performance.now() + ANSWER_WITHIN_MS;
  while (performance.now() < deadline && (await otherProcesses(runtime)).some(({ state }) => state === "silent"))
    await sleep(LOOK_EVERY_MS);
}
