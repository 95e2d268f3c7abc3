import type { FileHandle } from "node:fs/promises";
import { sql } from "drizzle-orm";
import { foreignKeysIn, listed, sequencesIn, type Table, tablesIn } from "../db/catalogue.ts";
import type { Db } from "../db/store.ts";
import { UsageError } from "../util/errors.ts";
import { type End, partsOf, type TableStart } from "./format.ts";

const BATCH_CHARACTERS = 2 * 2 ** 20;

/** Fills the empty tables of the backup's own schema. Returns the tables that it had and this schema has not. */
export async function loadRows(tx: Db, file: FileHandle): Promise<string[]> {
  const [tables, foreignKeys] = [await tablesIn(tx), await foreignKeysIn(tx)];
  // Without them rows load in any order, and adding them again checks every one.
  for (const { owner, name } of foreignKeys) {
    await tx.execute(sql`alter table ${sql.identifier(owner)} drop constraint ${sql.identifier(name)}`);
  }
  const unknown: string[] = [];
  let filler: ReturnType<typeof fillerOf> | undefined;
  for await (const part of partsOf(file)) {
    if (typeof part === "string") {
      await filler?.add(part);
      continue;
    }
    await filler?.flush();
    if ("sequences" in part) await resumeSequences(tx, part);
    if (!("table" in part)) continue;
    const table = tables.find(({ name }) => name === part.table);
    if (!table) unknown.push(part.table);
    filler = table && fillerOf(tx, table, part);
  }
  for (const { owner, name, definition } of foreignKeys) {
    await tx.execute(
      sql`alter table ${sql.identifier(owner)} add constraint ${sql.identifier(name)} ${sql.raw(definition)}`,
    );
  }
  return unknown;
}

/** Names and types come from this database's catalogue, so nothing in a backup becomes SQL. */
function fillerOf(tx: Db, table: Table, { columns }: TableStart) {
  const known = columns.map((wanted) => {
    const column = table.columns.find(({ name }) => name === wanted);
    if (column) return column;
    throw new UsageError(
      `The backup has a column ${table.name}.${wanted} that this program does not know. Restore it with the build that wrote it.`,
    );
  });
  const names = listed(known.map(({ name }) => sql`${sql.identifier(name)}`));
  const values = listed(known.map(({ type }, at) => sql.raw(`(value->>${at})::${type}`)));
  let batch = "";

  async function flush() {
    if (!batch) return;
    await tx.execute(
      sql`insert into ${sql.identifier(table.name)} (${names}) overriding system value
          select ${values} from jsonb_array_elements(${`[${batch}]`}::text::jsonb)`,
    );
    batch = "";
  }

  async function add(row: string) {
    batch += batch ? `,${row}` : row;
    if (batch.length > BATCH_CHARACTERS) await flush();
  }
  return { add, flush };
}

async function resumeSequences(tx: Db, { sequences }: End): Promise<void> {
  for (const name of Object.keys(await sequencesIn(tx))) {
    const last = sequences[name];
    if (last) await tx.execute(sql`select setval(quote_ident(${name}), ${last}::text::bigint)`);
  }
}
