import { type FileHandle, open, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { summarise } from "../../core/approvals/cards.ts";
import { keyFile } from "../../core/audit/key.ts";
import { scratchFile } from "../../core/backup/file.ts";
import { awaitsKey } from "../../core/backup/first-start.ts";
import { restore } from "../../core/backup/restore.ts";
import type { UnderWay } from "../../core/backup/under-way.ts";
import { describeError, UsageError } from "../../core/util/errors.ts";
import { loadSettings } from "../config.ts";
import { printable } from "../terminal.ts";
import type { Flags } from "./flags.ts";

export async function run(flags: Flags, [path = "-"]: string[]): Promise<void> {
  if (process.env.DUTYROOM_URL) {
    throw new UsageError("restore writes to a database, not to the server at DUTYROOM_URL. Unset that variable.");
  }
  const settings = await loadSettings(flags.config);
  const { config, cluster } = settings;
  const file = await openBackup(path).catch((error) => {
    throw new UsageError(`Cannot read ${path} (${describeError(error)}). Check the path and its permissions.`);
  });
  const done = await restore(settings, file, { lostKey: flags.lostKey }).finally(() => file.close());
  const lines = [
    `Restored the backup of ${done.createdAt} (Dutyroom ${done.release}, ${done.rows} rows) into ${cluster ? "Postgres" : config.server.data_dir}.`,
    done.leftOut.length > 0 && `Left out tables that are not Dutyroom's: ${done.leftOut.join(", ")}.`,
    cluster &&
      done.audit.key &&
      !config.audit.key &&
      `Every process needs the audit key. Set DUTYROOM_AUDIT_KEY to the text of ${keyFile(config.server.data_dir)}.`,
    ...whatIsVoided(done.underWay),
    "API keys and roles are as they were then. Revoke again any that were revoked since.",
    done.auditKey === "awaited" && awaitsKey(done.audit.keyId),
    done.auditKey === "lost" &&
      "The old audit entries will not verify under the new key, so the audit log is no longer pruned.",
    "Make sure that the old installation is stopped, then run: dutyroom serve",
  ];
  console.log(printable(lines.filter(Boolean).join("\n")));
}

function whatIsVoided({ requests, calls }: UnderWay): string[] {
  if (requests.length + calls.length === 0) return ["No request was approved or pending, so none is voided."];
  return [
    "These are voided, since they may have run after the backup. Their chats are told when Dutyroom starts.",
    ...requests.map(({ id, state, request }) => `  Request ${id}, ${state}: ${summarise(request)}`),
    ...calls.map(({ line, request }) => `  Call under way: ${line ?? summarise(request)}`),
  ];
}

/** A backup is checked before it is loaded, so one that comes through a pipe is stored first. */
async function openBackup(path: string): Promise<FileHandle> {
  const named = path === "-" ? undefined : await open(path);
  if (named && (await named.stat()).isFile()) return named;
  const copy = await scratchFile(tmpdir());
  await writeFile(copy, named?.createReadStream() ?? process.stdin);
  return copy;
}
