import type { z } from "zod";
import { oneLine } from "../../../core/util/text.ts";
import type { Database } from "./engine.ts";
import { connectMysql } from "./mysql/connection.ts";
import { inspectMysql } from "./mysql/inspect.ts";
import { connectPostgres } from "./postgres/connection.ts";
import { inspectPostgres } from "./postgres/inspect.ts";
import type { DatabaseSettings } from "./settings.ts";
import type { Visit } from "./survey.ts";

const ENGINES = {
  postgres: { connect: connectPostgres, inspect: inspectPostgres },
  mysql: { connect: connectMysql, inspect: inspectMysql },
};

/** The connection closes when the visit ends. */
export async function openDatabase(
  { type, url, timeout }: DatabaseSettings,
  { ended, queries }: Pick<Visit, "ended" | "queries">,
): Promise<Database> {
  const connection = await ENGINES[type].connect(url, timeout, ended);
  return ENGINES[type].inspect({
    rows<Row>(row: z.ZodType<Row>, sql: string) {
      queries.add(oneLine(sql));
      return connection.rows(row, sql);
    },
  });
}
