import { index, integer, jsonb, pgTable, text } from "drizzle-orm/pg-core";
import { instant } from "../../core/db/columns.ts";

/** Those made from chat, the API or a tool. The config's own are not stored. */
export const overrides = pgTable(
  "rota_overrides",
  {
    id: integer().primaryKey().generatedAlwaysAsIdentity(),
    rota: text().notNull(),
    person: text().notNull(),
    from: instant().notNull(),
    until: instant().notNull(),
    by: text().notNull(),
  },
  (table) => [index().on(table.rota, table.until)],
);

export const rotaStates = pgTable("rota_states", {
  rota: text().primaryKey(),
  /** Who took over at the last hand-over that was announced, and when. */
  person: text().notNull(),
  since: instant().notNull(),
  /** Left for the next hand-over note. */
  notes: jsonb().$type<{ by: string; text: string }[]>().notNull(),
  calendarToken: text().notNull(),
});

export type RotaState = typeof rotaStates.$inferSelect;
