import { type SQL, sql } from "drizzle-orm";
import {
  asJson,
  bytesOfRow,
  isString,
  outline,
  type Page,
  pageOf,
  type TakeSnapshot,
} from "../../core/backup/snapshot.ts";
import { blocksIn, placeOf, rowsOf, type Table, useNeutralSettings } from "../../core/db/catalogue.ts";
import { EARLIER_ROWS, forgetEarlierRows, keepEarlierRows } from "../../core/db/earlier-rows.ts";
import { theRow } from "../../core/db/rows.ts";
import type { Db } from "../../core/db/store.ts";

const BLOCKS_AT_ONCE = 32;
/** As stored. A row that is larger is read in pieces. */
const BYTES_A_TURN = 512 * 1024;
const PIECE_LENGTH = 256 * 1024;

/**
 * For an embedded database that is serving, whose one session a transaction would hold for as long as the backup takes.
 * It reads a little at a time, and takes the rows that have changed meanwhile from a journal.
 */
export const inShortTurns: TakeSnapshot = async (db, work) => {
  const found = await db.transaction(async (tx) => {
    const found = await outline(tx);
    const names = found.tables.map(({ name }) => name);
    await keepEarlierRows(tx, names);
    return { ...found, blocks: await blocksIn(tx, names) };
  });

  async function* pagesOf(table: Table) {
    for (let block = 0; block < (found.blocks[table.name] ?? 0); block += BLOCKS_AT_ONCE) {
      for (const { rows, bytes } of await divide(db, table, placeOf(block), placeOf(block + BLOCKS_AT_ONCE))) {
        if (bytes > BYTES_A_TURN) yield* piecesOfRow(db, table, rows);
        else yield pageOf(await read(db, sql`select ${asJson(table)} from ${rows}`));
      }
    }
  }
  await work({ ...found, pagesOf }).finally(() => forgetEarlierRows(db));
};

/** The snapshot's rows in a range of places, each with its `backup_place`. */
function rowsAsTheyWere({ name }: Table, from: SQL, until: SQL): SQL {
  const table = sql.identifier(name);
  const changed = sql`${EARLIER_ROWS} where owner = ${name} and place >= ${from} and place < ${until}`;
  return sql`(
    select ctid as backup_place, * from ${table}
    where ctid >= ${from} and ctid < ${until} and ctid <> all(array(select place from ${changed}))
    union all
    select place, earlier.*
    from (select place, content from ${changed} and content is not null) kept, unnest(array[content::${table}]) earlier
  ) as_they_were`;
}

/** Large values are stored apart from their rows, so a few blocks may stand for gigabytes. */
async function divide(db: Db, table: Table, from: SQL, until: SQL): Promise<{ rows: SQL; bytes: number }[]> {
  const sizes = await rowsOf<{ place: string; bytes: number }>(
    db,
    sql`select backup_place::text as place, ${bytesOfRow(table)} as bytes
        from ${rowsAsTheyWere(table, from, until)} order by backup_place`,
  );
  const turns: { from: SQL; bytes: number }[] = [];
  for (const { place, bytes } of sizes) {
    const last = turns.at(-1);
    if (last && last.bytes + bytes <= BYTES_A_TURN) last.bytes += bytes;
    else turns.push({ from: sql`${place}::text::tid`, bytes });
  }
  return turns.map(({ from, bytes }, at) => ({
    rows: rowsAsTheyWere(table, from, turns[at + 1]?.from ?? until),
    bytes,
  }));
}

const read = <Row>(db: Db, query: SQL): Promise<Row[]> =>
  db.transaction(async (tx) => {
    await useNeutralSettings(tx);
    return rowsOf<Row>(tx, query);
  });

/** The engine would copy a whole file several times over, and never gives memory back. */
async function* piecesOfRow(db: Db, { columns }: Table, row: SQL): AsyncGenerator<Page> {
  const textOf = async (value: SQL) =>
    theRow(await read<{ text: string | null }>(db, sql`select ${value}::text as text from ${row}`)).text;
  for (const [at, column] of columns.entries()) {
    const name = sql.identifier(column.name);
    // What an empty string prints as, such as `\x`, also leads each of its pieces.
    const lead = await textOf(isString(column) ? sql`substr(${name}, 1, 0)` : sql`${name}`);
    const begun = `${at === 0 ? "[" : ","}${JSON.stringify(lead)}`;
    if (lead === null || !isString(column)) {
      yield { text: begun, rows: 0 };
      continue;
    }
    yield { text: begun.slice(0, -1), rows: 0 };
    for (let start = 1; ; start += PIECE_LENGTH) {
      const piece = (await textOf(sql`substr(${name}, ${start}::int, ${PIECE_LENGTH}::int)`))?.slice(lead.length);
      yield { text: piece ? JSON.stringify(piece).slice(1, -1) : '"', rows: 0 };
      if (!piece) break;
    }
  }
  yield { text: "]\n", rows: 1 };
}
