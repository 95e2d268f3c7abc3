import { and, eq, inArray, sql } from "drizzle-orm";
import { audit } from "../../../core/audit/audit.ts";
import { type Actor, hasRole } from "../../../core/chat/roles.ts";
import { lookup, rowOf } from "../../../core/db/batched.ts";
import { theRow } from "../../../core/db/rows.ts";
import type { Db } from "../../../core/db/store.ts";
import type { Tx } from "../../../core/runtime/runtime.ts";
import type { Worded } from "../../../core/util/language.ts";
import { cleanText, oneLine } from "../../../core/util/text.ts";
import { memoryNotes, type Note } from "./tables.ts";

export const SCOPES = ["team", "personal"] as const;
export type Scope = (typeof SCOPES)[number];

const TEAM = "team";

/** All of them are in every prompt. */
const LONGEST_NOTE = 500;
const MOST_NOTES: Record<Scope, number> = { team: 50, personal: 20 };

export interface Refused {
  status: 400 | 403 | 404 | 409;
  code: string;
  refusal: Worded<string>;
}

export const scopeOf = ({ owner }: Note): Scope => (owner === TEAM ? "team" : "personal");

const refuse = (status: Refused["status"], code: string, en: string, zh: string): Refused => ({
  status,
  code,
  refusal: (t) => t(en, zh),
});

const needsOperator = refuse(
  403,
  "forbidden",
  "Changing the team's notes needs the operator role. You can keep personal notes.",
  "修改团队笔记需要 operator 角色。你可以记录个人笔记。",
);

const notesOf = lookup(
  { owner: "text" },
  ({ owner }) => sql`select * from ${memoryNotes} where ${memoryNotes.owner} in (${TEAM}, ${owner}) order by id`,
  rowOf(memoryNotes),
);

/** The team's notes, and with an `owner`, that person's too. */
export const listNotes = (db: Db, owner?: Actor): Promise<Note[]> => notesOf(db, { owner: owner?.id ?? TEAM });

function tidy(tx: Tx, written: string): string | Refused {
  const text = oneLine(tx.redact(cleanText(written)));
  const { length } = [...text];
  if (length > 0 && length <= LONGEST_NOTE) return text;
  return refuse(
    400,
    "invalid_note",
    `A note has 1 to ${LONGEST_NOTE} characters, and this has ${length}. Longer text belongs in a knowledge base.`,
    `笔记须为 1 到 ${LONGEST_NOTE} 个字符，这条有 ${length} 个。更长的内容请放入知识库。`,
  );
}

export async function addNote(tx: Tx, actor: Actor, scope: Scope, written: string): Promise<Note | Refused> {
  if (scope === "team" && !hasRole(actor.role, "operator")) return needsOperator;
  const text = tidy(tx, written);
  if (typeof text !== "string") return text;
  const owner = scope === "team" ? TEAM : actor.id;
  await tx.execute(sql`select pg_advisory_xact_lock(hashtext(${`memory ${owner}`}))`);
  const kept = await tx.select().from(memoryNotes).where(eq(memoryNotes.owner, owner));
  const same = kept.find((note) => note.text === text);
  if (same) return same;
  if (kept.length >= MOST_NOTES[scope]) {
    return refuse(
      409,
      "memory_full",
      `There are already ${kept.length} ${scope} notes, which is the limit. /memory lists them; /forget one first.`,
      `笔记已达 ${kept.length} 条上限。发送 /memory 查看，并先用 /forget 删除一条。`,
    );
  }
  const note = { owner, text, createdBy: actor.name, createdAt: tx.now };
  return changed(tx, actor, "added", await tx.insert(memoryNotes).values(note).returning());
}

export async function editNote(tx: Tx, actor: Actor, id: number, written: string): Promise<Note | Refused> {
  const refused = await lockNote(tx, actor, id);
  const text = refused ?? tidy(tx, written);
  if (typeof text !== "string") return text;
  const edit = { text, editedBy: actor.name, editedAt: tx.now };
  return changed(tx, actor, "edited", await tx.update(memoryNotes).set(edit).where(eq(memoryNotes.id, id)).returning());
}

export async function removeNote(tx: Tx, actor: Actor, id: number): Promise<Note | Refused> {
  const refused = await lockNote(tx, actor, id);
  return (
    refused ?? changed(tx, actor, "removed", await tx.delete(memoryNotes).where(eq(memoryNotes.id, id)).returning())
  );
}

/** Somebody else's personal note does not exist, even for an admin. */
async function lockNote(tx: Tx, actor: Actor, id: number): Promise<Refused | undefined> {
  const [note] = await tx
    .select()
    .from(memoryNotes)
    .where(and(eq(memoryNotes.id, id), inArray(memoryNotes.owner, [TEAM, actor.id])))
    .for("update");
  if (!note) {
    return refuse(
      404,
      "no_such_note",
      `There is no note M${id}. /memory lists them.`,
      `没有 M${id} 这条笔记。发送 /memory 查看列表。`,
    );
  }
  return note.owner === TEAM && !hasRole(actor.role, "operator") ? needsOperator : undefined;
}

async function changed(tx: Tx, actor: Actor, change: string, rows: Note[]): Promise<Note> {
  const note = theRow(rows);
  tx.record(undefined, { type: "record.changed", kind: "memory", id: String(note.id), change, by: actor });
  if (note.owner === TEAM) {
    await audit(tx, { actor, action: `memory.${change}`, details: { id: note.id, text: note.text } });
  }
  return note;
}
