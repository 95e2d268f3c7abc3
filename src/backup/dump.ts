import { type FileHandle, writeFile } from "node:fs/promises";
import { pipeline } from "node:stream/promises";
import { createGzip } from "node:zlib";
import { auditKeyOf } from "../../core/audit/key.ts";
import { packageVersion } from "../../core/db/package-root.ts";
import type { Store } from "../../core/db/store.ts";
import type { Config } from "../config.ts";
import { readAuditFiles } from "./audit-files.ts";
import { type End, FORMAT, type Header, type TableStart } from "./format.ts";
import { inOneTransaction, type Snapshot, type TakeSnapshot } from "./snapshot.ts";

/** To a file and never to a socket, so that no slow reader keeps the snapshot open. */
export async function dump(
  store: Pick<Store, "db" | "mode">,
  config: Config,
  file: FileHandle,
  { takeSnapshot = inOneTransaction, signal }: { takeSnapshot?: TakeSnapshot; signal?: AbortSignal } = {},
): Promise<void> {
  signal?.throwIfAborted();
  const { key, anchor } = await readAuditFiles(store, config);
  const stamp = { ...FORMAT, release: packageVersion(), createdAt: new Date().toISOString() };
  await takeSnapshot(store.db, (snapshot) => {
    const { migrations, keyId } = snapshot;
    const audit = { keyId, key: auditKeyOf(key).id === keyId ? key : undefined, anchor };
    const text = textOf({ ...stamp, migrations, audit }, snapshot);
    return pipeline(text, createGzip({ level: 3 }), (bytes) => writeFile(file, bytes), { signal });
  });
}

const line = (part: Header | TableStart | End) => `${JSON.stringify(part)}\n`;

async function* textOf(header: Header, { tables, pagesOf, sequences }: Snapshot): AsyncGenerator<string> {
  yield line(header);
  let rows = 0;
  for (const table of tables) {
    yield line({ table: table.name, columns: table.columns.map(({ name }) => name) });
    for await (const page of pagesOf(table)) {
      rows += page.rows;
      yield page.text;
    }
  }
  yield line({ sequences, rows });
}
