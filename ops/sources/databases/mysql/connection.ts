import { Duplex } from "node:stream";
import type { Connection as Client } from "mysql2";
import { z } from "zod";
import { SECOND_MS } from "../../../../core/util/clock.ts";
import { type Connection, Rejected, ServerFull } from "../engine.ts";

const TOO_MANY_CONNECTIONS = 1040;

/** The network's errors have a negative number or none. */
export function classify(error: Error & { errno?: number }): Error {
  if (!error.errno || error.errno < 0) return error;
  return new (error.errno === TOO_MANY_CONNECTIONS ? ServerFull : Rejected)(error.message);
}

/** The driver's own `destroy` only closes its half, and goes on reading. */
export const socketOf = (client: Client): Duplex => z.instanceof(Duplex).parse(Reflect.get(client, "stream"));

export async function connectMysql(
  url: string,
  timeoutMs: number,
  ended: AbortSignal,
): Promise<Connection & { client: Client }> {
  const { default: mysql } = await import("mysql2");
  ended.throwIfAborted();
  const client = mysql.createConnection({
    uri: url,
    // The second holds even if the URL asks for multipleStatements.
    flags: ["-LOCAL_FILES", "-MULTI_STATEMENTS"],
    dateStrings: true,
    supportBigNumbers: true,
  });
  // The statement in progress fails with the same error.
  client.on("error", () => {});
  ended.addEventListener("abort", () => {
    client.end(() => {});
    socketOf(client).destroy();
  });

  const send = (sql: string) =>
    new Promise<unknown>((resolve, reject) =>
      client.query(sql, (error, result) => (error ? reject(classify(error)) : resolve(result))),
    );
  async function rows<Row>(row: z.ZodType<Row>, sql: string) {
    const result = await send(sql);
    return Array.isArray(result) ? row.array().parse(result) : [];
  }

  const [server] = await rows(z.object({ version: z.string() }), "select version() as version");
  await send(
    server?.version.includes("MariaDB")
      ? `set max_statement_time = ${timeoutMs / SECOND_MS}`
      : `set max_execution_time = ${timeoutMs}`,
  );
  return { client, rows };
}
