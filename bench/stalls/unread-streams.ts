import { connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { sql } from "drizzle-orm";
import { HEADERS } from "../servers.ts";
import type { Case } from "./case.ts";

const CLIENTS = 30;
const LINES = 2000;
const LINE_BYTES = 64 * 1024;
const LASTS_MS = 15_000;

function askAndNeverRead(url: URL) {
  const socket = connect(Number(url.port), url.hostname).pause();
  socket.write(
    `GET ${url.pathname}${url.search} HTTP/1.1\r\nhost: ${url.host}\r\nauthorization: ${HEADERS.authorization}\r\n\r\n`,
  );
  return socket.on("error", () => {});
}

/** Clients ask for a mirror of large tool results, and read none of it. */
export const unreadStream = (name: string, path: string): Case => ({
  name,
  async store(db) {
    await db.execute(
      sql.raw(`insert into events (seq, at, event)
        select n, now(), jsonb_build_object('type', 'tool.finished', 'tool', 'log_search', 'outcome',
          jsonb_build_object('status', 'ok', 'evidence', jsonb_build_object('text', repeat(md5(n::text), ${LINE_BYTES / 32}))))
        from generate_series(1, ${LINES}) n`),
    );
  },
  async run({ url }) {
    const sockets = Array.from({ length: CLIENTS }, () => askAndNeverRead(new URL(path, url)));
    await sleep(LASTS_MS);
    for (const socket of sockets) socket.destroy();
    return `${CLIENTS} clients read nothing of ${Math.round((LINES * LINE_BYTES) / 2 ** 20)} MB`;
  },
});
