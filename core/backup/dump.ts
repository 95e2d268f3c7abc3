import { type FileHandle, writeFile } from "node:fs/promises";
import { pipeline } from "node:stream/promises";
import { createGzip } from "node:zlib";
import { anchorFile } from "../audit/anchor.ts";
import { readIfThere } from "../audit/files.ts";
import { packageVersion } from "../db/package-root.ts";
import type { Store } from "../db/store.ts";
import { type End, FORMAT, type Header, type TableStart } from "./format.ts";
import { inOneTransaction, type Snapshot, type TakeSnapshot } from "./snapshot.ts";
import type { StorageConfig } from "./store.ts";

/** Their rows are left out, and made again as needed. */
const NOT_SAVED = [
  // Whoever read these could sign a link to any report, or redeem a code.
  ...["report_keys", "codes", "contact_codes"],
  // Somebody who has signed out since must not be signed in again.
  "sign_ins",
  // These describe the database, and not its data.
  ...["restores", "database_sizes"],
];

/** To a file and never to a socket, so that no slow reader keeps the snapshot open. */
export async function dump(
  store: Pick<Store, "db" | "mode">,
  config: StorageConfig,
  file: FileHandle,
  { takeSnapshot = inOneTransaction, signal }: { takeSnapshot?: TakeSnapshot; signal?: AbortSignal } = {},
): Promise<void> {
  signal?.throwIfAborted();
  // Before the snapshot, or it could name an entry that the backup lacks.
  const anchor = await readIfThere(anchorFile(store, config.server.data_dir));
  const stamp = { ...FORMAT, release: packageVersion(), createdAt: new Date().toISOString() };
  await takeSnapshot(store.db, (snapshot) => {
    const { migrations, keyId } = snapshot;
    const text = textOf({ ...stamp, migrations, audit: { keyId, anchor } }, snapshot);
    return pipeline(text, createGzip({ level: 3 }), (bytes) => writeFile(file, bytes), { signal });
  });
}

const line = (part: Header | TableStart | End) => `${JSON.stringify(part)}\n`;

async function* textOf(header: Header, { tables, pagesOf, sequences }: Snapshot): AsyncGenerator<string> {
  yield line(header);
  let rows = 0;
  for (const table of tables.filter(({ name }) => !NOT_SAVED.includes(name))) {
    yield line({ table: table.name, columns: table.columns.map(({ name }) => name) });
    for await (const page of pagesOf(table)) {
      rows += page.rows;
      yield page.text;
    }
  }
  yield line({ sequences, rows });
}
