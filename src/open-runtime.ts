import { randomUUID } from "node:crypto";
import type { DestinationStream } from "pino";
import { voidUnderWay } from "../agents/guard/restored.ts";
import { lowerWaitingTasks } from "../agents/teams/restored.ts";
import { inheritedSecret } from "../core/audit/chain.ts";
import { auditKeyOf, makeSecret, storedSecret } from "../core/audit/key.ts";
import { awaitedKeyId, awaitMissingKey, takeUpRestore, usualKeyId } from "../core/backup/first-start.ts";
import { openBus } from "../core/bus/open.ts";
import { openStore } from "../core/db/open.ts";
import type { Store } from "../core/db/store.ts";
import { forgetClaims } from "../core/jobs/jobs.ts";
import { createRedactor } from "../core/redact/redact.ts";
import { Background, type ProcessRole } from "../core/runtime/background.ts";
import type { Runtime } from "../core/runtime/runtime.ts";
import { Telemetry } from "../core/runtime/telemetry.ts";
import { forgetLeases } from "../core/sessions/sessions.ts";
import type { Clock } from "../core/util/clock.ts";
import { createLog } from "../core/util/log.ts";
import { endLinksAndCodes } from "../gateway/summons/links.ts";
import { voidUnsentSummonses } from "../gateway/summons/queue.ts";
import { type Config, directoryOf, type Settings } from "./config.ts";

/** Opens the database and the bus. Adds to `stops` how to close each part. A process with no role hears no other's wake-ups. */
export async function openRuntime(
  { config, cluster, secrets, disabled }: Settings,
  { clock, logTo, roles }: { clock: Clock; logTo?: DestinationStream; roles: ProcessRole[] },
  stops: (() => Promise<unknown>)[],
): Promise<Runtime> {
  let redactor = createRedactor(secrets);
  const log = createLog({ level: config.server.log_level, redact: (value) => redactor.redact(value), to: logTo });
  for (const { section, id, reason } of disabled) log.error(`[${section}.${id}] is disabled: ${reason}`);

  const store = await openStore({ dataDir: config.server.data_dir, databaseUrl: cluster?.databaseUrl, log });
  stops.push(() => store.close());
  const { db, mode } = store;
  if (mode === "embedded") await forgetLeases(db).then(() => forgetClaims(db));
  const auditSecret = await auditSecretFor(store, config);
  // Not through `addSecret`, which forgets.
  if (auditSecret) redactor = createRedactor([...secrets, auditSecret]);
  const auditKey = auditKeyOf(auditSecret);

  const bus = await openBus({ redisUrl: roles.length > 0 ? cluster?.redisUrl : undefined, log });
  stops.push(() => bus.close());
  const background = new Background({ db, bus, clock, log }, roles);
  stops.push(() => background.stop());
  const directory = directoryOf(config, disabled);
  const telemetry = new Telemetry(log);
  return {
    ...redactor,
    processId: randomUUID(),
    startedAt: clock.now(),
    mode,
    db,
    bus,
    clock,
    log,
    background,
    telemetry,
    auditKey,
    directory,
    disabled,
  };
}

/** Whatever a restore or a lost audit key has left to do. It comes before any other work. */
export async function takeUpBackup(runtime: Runtime, dataDir: string): Promise<void> {
  await awaitMissingKey(runtime);
  await takeUpRestore(runtime, dataDir, async (tx, underWay) => {
    await voidUnderWay(tx, underWay);
    await lowerWaitingTasks(tx);
    await voidUnsentSummonses(tx);
    await endLinksAndCodes(tx);
  });
}

async function auditSecretFor({ db, mode }: Store, { audit, server }: Config): Promise<string | undefined> {
  const { data_dir: dataDir } = server;
  const awaited = await awaitedKeyId(db);
  const offered = audit.key ?? (await storedSecret(dataDir));
  // One entry under another key, even a mistyped or a new one, would keep the log from ever verifying.
  if (awaited) return auditKeyOf(offered).id === awaited ? offered : undefined;
  if (mode === "cluster") return audit.key ?? inheritedSecret(db, dataDir);
  return offered ?? ((await usualKeyId(db)) ? undefined : makeSecret(dataDir));
}
