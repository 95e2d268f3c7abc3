import { stat } from "node:fs/promises";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";
import { openStore } from "../../../core/db/open.ts";
import { SECOND_MS, systemClock } from "../../../core/util/clock.ts";
import { createLog } from "../../../core/util/log.ts";
import { recentLabels, type SeenLabels } from "../../../ops/dry-runs/recent.ts";
import { labelsUsedIn, unseenLabels } from "../../../ops/dry-runs/unseen-labels.ts";
import { readCard } from "../../client/local-server.ts";
import { type ServerCard, send } from "../../client/send.ts";
import type { Settings } from "../../config.ts";

const PATIENCE_MS = 3 * SECOND_MS;

async function fromServer(card: ServerCard): Promise<SeenLabels | undefined> {
  const answer = await send(card, "/api/routes/labels", { signal: AbortSignal.timeout(PATIENCE_MS) });
  const body = (await json(answer)) as Partial<SeenLabels>;
  return Array.isArray(body.labels) ? (body as SeenLabels) : undefined;
}

/** It is not migrated. */
async function fromStore(dataDir: string, databaseUrl?: string): Promise<SeenLabels> {
  const log = createLog({ level: "error", redact: (value) => value, to: { write() {} } });
  const store = await openStore({ dataDir, databaseUrl, log, prepare: async () => {} });
  return recentLabels(store.db, systemClock.now()).finally(store.close);
}

async function whereverKnown({ config: { server }, cluster }: Settings): Promise<SeenLabels | undefined> {
  const { DUTYROOM_URL: url, DUTYROOM_API_KEY, DUTYROOM_ADMIN_TOKEN } = process.env;
  if (url) return fromServer({ url: url.replace(/\/+$/, ""), key: DUTYROOM_API_KEY ?? DUTYROOM_ADMIN_TOKEN ?? "" });
  if (cluster)
    return Promise.race([fromStore(server.data_dir, cluster.databaseUrl), setTimeout(PATIENCE_MS, undefined)]);
  const card = await readCard(server.data_dir);
  const seen = card && (await fromServer(card).catch(() => undefined));
  if (seen) return seen;
  // No store is made, and another user's is left alone, who could not read what was written there.
  const { uid } = await stat(join(server.data_dir, "db", "PG_VERSION"));
  return uid === (process.getuid?.() ?? uid) ? fromStore(server.data_dir) : undefined;
}

/** Where it cannot know, it says nothing. */
export async function labelWarnings(settings: Settings): Promise<string[]> {
  const uses = labelsUsedIn(settings.config);
  const seen = uses.length > 0 && (await whereverKnown(settings).catch(() => undefined));
  return seen ? unseenLabels(uses, seen) : [];
}
