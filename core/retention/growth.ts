import { asc, lt, sql } from "drizzle-orm";
import { z } from "zod";
import { hasTable, rowsOf } from "../db/catalogue.ts";
import type { Db } from "../db/store.ts";
import { DAY_MS, later } from "../util/clock.ts";
import type { Policy } from "./policy.ts";
import { databaseSizes } from "./tables.ts";

const DAYS_NOTED = 30;
const LARGEST_SHOWN = 3;

export const growthSchema = z.object({
  bytes: z.number().describe("What the tables and their indexes take on disk"),
  largest: z.array(z.object({ table: z.string(), bytes: z.number() })),
  recent: z
    .object({ days: z.number(), bytesADay: z.number() })
    .optional()
    .describe("Absent until the size has been noted on two days"),
});

export type Growth = z.output<typeof growthSchema>;

const dayOf = (time: Date) => time.toISOString().slice(0, 10);

async function sizeOf(db: Db): Promise<Growth> {
  const tables = await rowsOf<Growth["largest"][number]>(
    db,
    sql`select relname as "table", pg_total_relation_size(oid)::float8 as bytes from pg_class
        where relnamespace = quote_ident(current_schema())::regnamespace and relkind = 'r' order by 2 desc, 1`,
  );
  return { bytes: tables.reduce((sum, { bytes }) => sum + bytes, 0), largest: tables.slice(0, LARGEST_SHOWN) };
}

export const noteSize: Policy = {
  tables: [databaseSizes],
  async *prune({ db, now }) {
    const { bytes } = await sizeOf(db);
    await db
      .insert(databaseSizes)
      .values({ day: dayOf(now), bytes })
      .onConflictDoNothing();
    await db.delete(databaseSizes).where(lt(databaseSizes.day, dayOf(later(now, -DAYS_NOTED * DAY_MS))));
    yield 0;
  },
};

/** Also for a database from before sizes were noted, which has yet to be migrated. */
export async function growthOf(db: Db): Promise<Growth> {
  const noted = (await hasTable(db, "database_sizes"))
    ? await db.select().from(databaseSizes).orderBy(asc(databaseSizes.day))
    : [];
  const [first, last] = [noted[0], noted.at(-1)];
  if (!first || !last || first === last) return sizeOf(db);
  const days = (Date.parse(last.day) - Date.parse(first.day)) / DAY_MS;
  return { ...(await sizeOf(db)), recent: { days, bytesADay: Math.round((last.bytes - first.bytes) / days) } };
}
