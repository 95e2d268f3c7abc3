import { randomUUID } from "node:crypto";
import { eq, sql } from "drizzle-orm";
import { API_CHANNEL, directChat } from "../../core/chat/address.ts";
import type { Actor } from "../../core/chat/roles.ts";
import { asIs, inserter, lookup } from "../../core/db/batched.ts";
import { theRow } from "../../core/db/rows.ts";
import { readContent } from "../../core/files/content.ts";
import { files } from "../../core/files/tables.ts";
import type { Runtime, Tx } from "../../core/runtime/runtime.ts";
import type { ClientTerms } from "../../core/sessions/client-terms.ts";
import type { Turn } from "../../core/sessions/conversation.ts";
import { openSession, type Session } from "../../core/sessions/sessions.ts";
import { inbox, sessions } from "../../core/sessions/tables.ts";
import { Refusal } from "../../core/util/errors.ts";
import { clip, oneLine } from "../../core/util/text.ts";
import { joinableIncident } from "../affinity/affinity.ts";
import { defaultSession } from "../affinity/default-session.ts";
import type { Arrival } from "../arrival.ts";
import type { Gateway } from "../gateway.ts";
import { admitting } from "../inbound/admit.ts";
import type { ApiRun } from "./runs.ts";
import { apiRuns } from "./tables.ts";

/** Text or an image. */
export interface Upload {
  name: string;
  bytes: Buffer;
}

export type UploadedTurn = Turn & { uploads?: Upload[] };

export interface Question {
  actor: Actor;
  /** A question or a chat command. */
  text: string;
  /** Names a conversation, private to the actor. */
  session: string;
  /** Speaks in this incident's session instead, which its chats see. */
  incident?: number;
  /** Default: as routed for a chat. */
  agent?: string;
  attachments?: Upload[];
  /** Those of the conversation that this one branches from. */
  settings?: Pick<Session, "planOnly" | "profile">;
  /** For a client that keeps the conversation itself. Its text then chooses no session, as a leading `#12` would. */
  client?: Omit<ClientTerms, "earlier"> & {
    /** Taken only into a private session that has none yet. */
    history: UploadedTurn[];
    /** Always goes ahead of the text. */
    leadIn: UploadedTurn[];
  };
}

const inputsOf = lookup(
  { sessionId: "uuid", after: "integer", ref: "text" },
  ({ sessionId, after, ref }) => sql`
    select seq from ${inbox} where session_id = ${sessionId} and seq > ${after} and input->'origin'->>'ref' = ${ref}`,
  asIs<{ seq: number }>,
);

const insertRuns = inserter(apiRuns, ["id", "actorId", "sessionId", "session", "seq", "createdAt"]);

/** Takes an API client's message in like any chat's. Once this resolves, it will be answered whatever dies. */
export async function startRun(runtime: Runtime, gateway: Gateway, question: Question): Promise<ApiRun> {
  const { actor, session: thread, agent, client, attachments = [] } = question;
  refuseLargeUploads(question, gateway.maxAttachmentBytes);
  const id = randomUUID();
  const text = runtime.redact(question.text).trim() || (attachments.length > 0 ? "(See what is attached.)" : "");
  const arrival: Arrival = {
    ...{ id, ref: id, channel: API_CHANNEL, chat: directChat(actor.id), thread, user: actor.id, actor, text },
    addressed: true,
    settings: { session_scope: "thread" },
    capabilities: { threads: true, streaming: true },
  };
  return admitting(runtime, arrival, async (tx) => {
    const chosen = await chosenSession(tx, question, arrival);
    if (chosen && question.settings) await tx.update(sessions).set(question.settings).where(eq(sessions.id, chosen.id));
    const input = {
      ...(agent && { agent, text }),
      attachments: await storeUploads(tx, attachments),
      client: client && chosen && (await termsOf(tx, client, chosen)),
    };
    const verbatim = client?.toolFree || client?.results !== undefined;
    const session = await gateway.admit(tx, { ...arrival, chosen: { session: chosen, verbatim, input } });
    if (!session) throw new Error("The message was not taken.");
    const [entry] = await inputsOf(tx, { sessionId: session.id, after: session.lastSeq, ref: id });
    const row = { id, actorId: actor.id, sessionId: session.id, session: thread, seq: entry?.seq, createdAt: tx.now };
    await insertRuns(tx, [row]);
    return { id, sessionId: session.id, session: thread, incident: session.incident, seq: entry?.seq };
  });
}

function refuseLargeUploads({ attachments = [], client }: Question, maxBytes: number): void {
  const earlier = [...(client?.history ?? []), ...(client?.leadIn ?? [])].flatMap(({ uploads = [] }) => uploads);
  const large = [...attachments, ...earlier].find(({ bytes }) => bytes.length > maxBytes);
  if (!large) return;
  const remedy = "Send a part of it, or raise max_attachment_bytes under [delivery].";
  throw new Refusal(413, "attachment_too_large", `${nameOf(large)} is over ${maxBytes} bytes. ${remedy}`);
}

const nameOf = ({ name }: Upload): string => clip(oneLine(name), 200);

async function chosenSession(tx: Tx, { incident, client, actor }: Question, arrival: Arrival) {
  if (incident === undefined) return client && openSession(tx, defaultSession(tx.directory, arrival));
  const session = await joinableIncident(tx, incident, arrival, actor);
  if (session) return session;
  throw actor.role === "viewer"
    ? new Refusal(403, "insufficient_role", "Speaking in an incident needs a key with the operator role.")
    : new Refusal(404, "no_such_incident", `There is no incident #${incident}. GET /api/incidents lists them.`);
}

async function termsOf(tx: Tx, client: NonNullable<Question["client"]>, session: Session): Promise<ClientTerms> {
  const { history, leadIn, ...terms } = client;
  const isFresh = session.lastSeq === 0 && !session.incident;
  const turns = [];
  for (const { uploads = [], ...turn } of [...(isFresh ? history : []), ...leadIn]) {
    turns.push({ ...turn, attachments: await storeUploads(tx, uploads) });
  }
  return { ...terms, ...(turns.length > 0 && { earlier: { id: randomUUID(), turns } }) };
}

async function storeUploads(tx: Tx, uploads: Upload[]): Promise<string[]> {
  const ids: string[] = [];
  for (const upload of uploads) {
    const name = tx.redact(nameOf(upload));
    const content = readContent(upload.bytes);
    if (!content) {
      const problem = `${name} is neither text nor a PNG, JPEG, GIF or WebP image. Send it as one of those.`;
      throw new Refusal(400, "unreadable_attachment", problem);
    }
    const file =
      "text" in content
        ? { mediaType: "text/plain", content: Buffer.from(tx.redact(content.text)) }
        : { mediaType: content.mediaType, content: content.image };
    const row = { name, ...file, createdAt: tx.now };
    ids.push(theRow(await tx.insert(files).values(row).returning({ id: files.id })).id);
  }
  return ids;
}
