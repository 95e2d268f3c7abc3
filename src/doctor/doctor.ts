import { examine, type Finding } from "../../core/features/finding.ts";
import type { Redactor } from "../../core/redact/redact.ts";
import { describeError } from "../../core/util/errors.ts";
import { Client } from "../client/client.ts";
import { findServer } from "../client/local-server.ts";
import type { Settings } from "../config.ts";
import { features } from "../open-features.ts";
import { examineChannels } from "./channels.ts";
import { examineNotifiers } from "./notifiers.ts";
import { examinePaging } from "./paging.ts";
import { examineAudit, examineStorage, judgeGrowth, readStored } from "./storage.ts";

/** Whose findings come first, by subject. Those of any other feature follow. */
const ORDER = ["alerts", "changes", "sources", "knowledge", "sandbox", "mcp", "models"];

const probes = features.flatMap(({ probe }) => probe ?? []);
const ordered = new Set([...ORDER.flatMap((first) => probes.filter(({ subject }) => subject === first)), ...probes]);

const orFailed = (subject: string, check: Promise<Finding[]>): Promise<Finding[]> =>
  check.catch((error) => [{ subject, result: "failed", detail: describeError(error) }]);

/** All checks start at once. Their findings come in a fixed order, so a slow one hides only those after it. */
export async function* examineAll(settings: Settings, redactor: Redactor): AsyncGenerator<Finding> {
  const { config, files, disabled } = settings;
  yield { subject: "config", result: "ok", detail: files.join(", ") || "no file, so the defaults apply" };
  for (const { section, id, reason } of disabled) {
    yield { subject: `${section}.${id}`, result: "failed", detail: reason };
  }
  const running = await findServer(config.server.data_dir);
  yield running
    ? { subject: "server", result: "ok", detail: `running at ${running.url}` }
    : { subject: "server", result: "unchecked", detail: "not running on this data folder" };

  const storage = examineStorage(settings, running);
  // Afterwards, since an embedded database opens for one at a time. If it does not open, that has been said.
  const stored = storage.then(() => readStored(settings, running)).catch(() => undefined);
  const growth = stored.then(async (found) =>
    found ? [await examine("database size", () => judgeGrowth(found, settings))] : [],
  );
  const checks = [
    orFailed("storage", storage),
    orFailed("growth", growth),
    orFailed(
      "audit",
      stored.then((found) => examineAudit(settings, found)),
    ),
    orFailed("channels", examineChannels(config, running && new Client(running), redactor)),
    orFailed("notifiers", examineNotifiers(config, redactor)),
    orFailed("on call", examinePaging(settings, running && new Client(running))),
    ...[...ordered].map(({ subject, run }) => orFailed(subject, run(config, { ...redactor, disabled }))),
  ];
  for (const check of checks) yield* await check;
}
