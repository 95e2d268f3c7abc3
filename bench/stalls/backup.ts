import { sql } from "drizzle-orm";
import { request } from "undici";
import { HEADERS } from "../servers.ts";
import { storeTurns } from "../speed/past.ts";
import type { Case } from "./case.ts";

const MESSAGES = 400_000;
const FILES = 20;
const FILE_BYTES = 10 * 2 ** 20;

/** Of many small rows, and some that are as large as an attachment can be. */
export const backup: Case = {
  name: "backup",
  async store(db) {
    await storeTurns(db, MESSAGES);
    await db.execute(
      sql.raw(`insert into files (name, content, created_at)
        select 'screenshot-' || n, noise, now() from generate_series(1, ${FILES}) n,
          (select string_agg(uuid_send(gen_random_uuid()), '') as noise from generate_series(1, ${FILE_BYTES / 16})) made`),
    );
  },
  async run({ url }) {
    const { statusCode, body } = await request(`${url}/api/backup`, { method: "POST", headers: HEADERS, body: "{}" });
    if (statusCode !== 200) throw new Error(`The backup was answered with ${statusCode}: ${await body.text()}`);
    let bytes = 0;
    for await (const chunk of body) bytes += chunk.length;
    return `A file of ${Math.round(bytes / 2 ** 20)} MB`;
  },
};
