// The least that answers a message durably on the product's own drivers: insert, wake, one transaction, send.
// It has no lease, role, model, mirror or log.
import { and, asc, eq, sql } from "drizzle-orm";
import { boolean, pgTable, serial, text } from "drizzle-orm/pg-core";
import { fastify } from "fastify";
import { pino } from "pino";
import { request } from "undici";
import { openBus } from "../../core/bus/open.ts";
import { openStore } from "../../core/db/open.ts";

const CONCURRENCY = 32;

const [role, port, replyUrl = ""] = process.argv.slice(2);
const log = pino({ level: "error" });
const { db } = await openStore({ dataDir: process.cwd(), databaseUrl: process.env.DUTYROOM_DATABASE_URL, log });
const bus = await openBus({ redisUrl: process.env.DUTYROOM_REDIS_URL, log });

const message = () => ({ position: serial(), id: text().primaryKey(), chat: text().notNull(), text: text().notNull() });
const received = pgTable("bare_inbox", { ...message(), done: boolean() });
const replies = pgTable("bare_replies", message());
const outbox = pgTable("bare_outbox", { ...message(), done: boolean() });

for (const table of [received, replies, outbox]) {
  await db.execute(sql`create table if not exists ${table}
    (position serial, id text primary key, chat text not null, text text not null, done boolean default false)`);
}
await db.execute(sql`create index if not exists bare_waiting on ${received} (chat, position) where not done`);

async function answer(chat: string): Promise<void> {
  for (;;) {
    const waiting = and(eq(received.chat, chat), sql`not ${received.done}`);
    const [oldest] = await db.select().from(received).where(waiting).orderBy(asc(received.position)).limit(1);
    if (!oldest) return;
    const reply = { id: oldest.id, chat, text: `You said: ${oldest.text}` };
    await db.transaction(async (tx) => {
      await tx.update(received).set({ done: true }).where(eq(received.id, oldest.id));
      await tx.insert(replies).values(reply);
      await tx.insert(outbox).values(reply);
    });
    const body = JSON.stringify({ ...reply, replyTo: oldest.id, kind: "answer" });
    await (await request(replyUrl, { method: "POST", body })).body.dump();
    await db.update(outbox).set({ done: true }).where(eq(outbox.id, oldest.id));
  }
}

if (role !== "gateway") bus.onWake(answer, CONCURRENCY);
if (role !== "worker") {
  await fastify()
    .post<{ Body: { id: string; chat: string; text: string } }>("/channels/hook", async ({ body }, reply) => {
      await db.insert(received).values({ id: body.id, chat: body.chat, text: body.text }).onConflictDoNothing();
      bus.wake(body.chat);
      return reply.status(202).send({ id: body.id });
    })
    .listen({ host: "127.0.0.1", port: Number(port) });
}
console.error('{"msg":"Ready"}');
