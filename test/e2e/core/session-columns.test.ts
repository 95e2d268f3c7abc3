import { randomUUID } from "node:crypto";
import { sql } from "drizzle-orm";
import { drizzle } from "drizzle-orm/node-postgres";
import pg from "pg";
import { expect, it } from "vitest";
import { memberSession } from "../../../agents/teams/tasks.ts";
import { migrate, readMigrations } from "../../../core/db/migrate.ts";
import {
  apiChatOf,
  apiSession,
  asideSession,
  belongsTo,
  chatSession,
  isPrivate,
  userSession,
} from "../../../core/sessions/of-chats.ts";
import { sessions } from "../../../core/sessions/tables.ts";
import { maySee } from "../../../core/sessions/visibility.ts";
import { tidyAfterTest } from "../../support/cleanup.ts";
import { describeWith } from "../../support/servers.ts";
import { freshDatabaseUrl } from "../../support/stores.ts";

const UNSET = { channel: null, chat: null, room: null, asideAbout: null, taskId: null, parentId: null, incident: null };
const ODD_IDS = ["C1", "a%23b", "100%", "a#b", "a/b", "a/#7", "a@b", "19:x@t.v2", "群\n", `x/task/3/${randomUUID()}`];
const CHATS = ODD_IDS.flatMap((id) => [id, `@${id}`]).map((chat) => ({ channel: "hook", chat }));
const viewer = (id: string) => ({ id, name: id, role: "viewer" as const });
const CLIENTS = ["key:7", "key:77", "oidc:sso:a", "oidc:sso:a#b", "oidc:sso:https://idp/a", "oidc:sso:a%2F"].map(
  viewer,
);

const withId = (session) => ({ ...UNSET, id: randomUUID(), ...session });
const shared = (key: string, kind: string, more = {}) => withId({ key, kind, privacy: "shared", ...more });

/** Every kind, as it is opened today. */
function everyKind() {
  const incident = shared("incident:12", "incident", { incident: 12 });
  const homes = [
    ...CHATS.flatMap((chat) => [
      chatSession(chat),
      ...ODD_IDS.flatMap((id) => [chatSession({ ...chat, thread: id }), userSession(chat, id)]),
      ...(chat.chat.startsWith("@") ? [asideSession(chat, 12)] : []),
    ]),
    chatSession({ channel: "hook", chat: "C1", thread: "once.1" }),
    ...CLIENTS.flatMap((client) => ["main", "once.1"].map((name) => apiSession(client, name))),
    shared("room:ops", "room", { room: "ops" }),
    shared(`pair:${randomUUID()}`, "pair"),
    shared(`schedule:早报:${randomUUID()}`, "schedule"),
    incident,
    // Retention has deleted its incident.
    shared("incident:3", "incident"),
  ].map(withId);
  return [
    ...homes,
    ...homes.map((home, at) => withId(memberSession(home, at + 1))),
    shared("incident:12/investigation", "investigation", { parentId: incident.id }),
    shared("incident:12/postmortem/hook:@ann#1", "postmortem", { parentId: incident.id }),
  ];
}

/** Stores the rows as a release did that had only the key, and reads them back after the upgrade. */
async function upgraded(rows) {
  const client = new pg.Client(await freshDatabaseUrl());
  await client.connect();
  tidyAfterTest(() => client.end());
  const db = drizzle({ client, casing: "snake_case" });
  const all = readMigrations();
  const addsColumns = all.findIndex((migration) => migration.sql.join().includes('"aside_about"'));
  await migrate(db, all.slice(0, addsColumns));
  await db.execute(sql`insert into sessions (id, key, parent_id, incident, created_at, active_at)
    select *, now(), now() from jsonb_to_recordset(${JSON.stringify(rows)})
      as given(id uuid, key text, "parentId" uuid, incident integer)`);
  await migrate(db);
  const stored = new Map((await db.select().from(sessions)).map((session) => [session.id, session]));
  return rows.map(({ id }) => stored.get(id));
}

const escaped = (id: string) => id.replace(/[%#/]/g, encodeURIComponent);

const readFromKey = ({ key, parentId }) => ({
  key,
  isPrivate: /^chat:[^:]+:@/.test(key),
  asideAbout: Number(/^chat:[^:]+:@[^/#]*\/#(\d+)(?:\/|$)/.exec(key)?.[1]) || null,
  taskId: Number(parentId && /\/task\/([0-9]{1,9})\/[0-9a-f-]{36}$/.exec(key)?.[1]) || null,
  chats: CHATS.filter(({ channel, chat }) => key.split(/[#/]/)[0] === `chat:${channel}:${escaped(chat)}`),
  isOfRoom: key === "room:ops",
  isInvestigation: /^incident:.*\/investigation$/.test(key),
  isScheduled: !parentId && key.startsWith("schedule:"),
});

const readFromColumns = (session) => ({
  key: session.key,
  isPrivate: isPrivate(session),
  asideAbout: session.asideAbout,
  taskId: session.taskId,
  chats: CHATS.filter((chat) => belongsTo(session, chat)),
  isOfRoom: session.room === "ops",
  isInvestigation: session.kind === "investigation",
  isScheduled: session.kind === "schedule",
});

it("counts only a direct chat's or a key's own session as private", () => {
  const group = { channel: "slack", chat: "C1" };
  const own = [chatSession({ channel: "slack", chat: "@U1" }), apiSession(viewer("key:7"), "main")];
  const others = [chatSession(group), userSession(group, "@U1"), chatSession({ ...group, thread: "@U1" })];
  expect([...own, ...others].filter(isPrivate)).toEqual(own);
});

describeWith(["postgres"], "sessions that were stored with only a key", () => {
  it("get the columns that they would be opened with, which say what their keys did", async () => {
    const opened = everyKind();
    const stored = await upgraded(opened);
    expect(stored).toMatchObject(opened);
    expect(stored.map(readFromColumns)).toEqual(stored.map(readFromKey));
    const needsFreshPair = ({ key, kind }) => kind === "member" || /^chat:[^:]+:(@|[^/]*\/)/.test(key);
    expect(stored.filter(({ privacy }) => privacy !== "shared")).toEqual(stored.filter(needsFreshPair));
  });

  it("stay with the client that they were of, also where its id was not escaped", async () => {
    const keysOf = (client) => [apiSession(client, "main").key, `chat:api:@${client.id}#tools.mcp`];
    const rows = CLIENTS.flatMap((client) => keysOf(client).map((key) => withId({ key })));
    const stored = await upgraded(rows);
    for (const client of CLIENTS) {
      const seen = stored.filter((session) => maySee(client, session));
      expect(seen).toMatchObject(keysOf(client).map((key) => ({ key, ...apiChatOf(client), privacy: "private" })));
    }
  });

  it("are neither private, nor shared, nor any client's, when the key has no known form", async () => {
    const stored = await upgraded(["odd", "chat:", "@ann", "api:@key:7#main"].map((key) => withId({ key })));
    for (const session of stored) expect(session).toMatchObject({ ...UNSET, privacy: "restricted" });
  });
});
