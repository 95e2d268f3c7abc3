import { createHash } from "node:crypto";
import { and, asc, count, eq, inArray, max, notInArray, sql } from "drizzle-orm";
import type { Db } from "../../../core/db/store.ts";
import { type Runtime, type Tx, transact } from "../../../core/runtime/runtime.ts";
import { searchEntries } from "../../../core/search/tables.ts";
import { chunked } from "../../../core/util/collections.ts";
import { addEntries, EVERYONE, removeEntries } from "../../search/entries.ts";
import type { KnowledgeBase } from "./config.ts";
import { type Format, type Section, sectionsOf } from "./sections.ts";
import { knowledgeFiles } from "./tables.ts";

export interface Document {
  file: string;
  /** Stands above its own headings. */
  title?: string;
  content: string;
  format: Format;
}

/** A folder or a table as it is now. */
export interface Snapshot {
  /** Changes when any document may have. */
  version: string;
  isEmpty?: boolean;
  documents(): AsyncIterable<Document>;
}

interface Change {
  file: string;
  digest: string;
  sections: Section[];
}

const FILES_PER_WRITE = 20;

const sourceOf = (base: string, file: string) => `document:${base}/${file}`;

/** Makes the index match the documents. Nothing is removed unless all of them could be read. */
export async function storeDocuments(runtime: Runtime, base: string, documents: AsyncIterable<Document>) {
  const rows = await runtime.db.select().from(knowledgeFiles).where(eq(knowledgeFiles.base, base));
  const unseen = new Map(rows.map(({ file, digest }) => [file, digest]));
  const changes: Change[] = [];
  const write = (batch: Change[]) => transact(runtime, (tx) => writeChanges(tx, base, batch));

  for await (const { file, title, content, format } of documents) {
    const digest = createHash("sha256").update(`${title}\n${content}`).digest("hex");
    if (unseen.get(file) !== digest) {
      const sections = (await sectionsOf(content, format)).map(({ heading, text }) => ({
        heading: [title, heading].filter(Boolean).join(" › "),
        text,
      }));
      changes.push({ file, digest, sections: runtime.redact(sections) });
    }
    unseen.delete(file);
    if (changes.length === FILES_PER_WRITE) await write(changes.splice(0));
  }
  if (changes.length > 0) await write(changes);

  for (const files of chunked([...unseen.keys()], FILES_PER_WRITE)) {
    await transact(runtime, async (tx) => {
      await tx.delete(knowledgeFiles).where(and(eq(knowledgeFiles.base, base), inArray(knowledgeFiles.file, files)));
      await removeEntries(
        tx,
        files.map((file) => sourceOf(base, file)),
      );
    });
  }
}

/** The files' rows are locked first, so two replicas that index the same change take turns. */
async function writeChanges(tx: Tx, base: string, changes: Change[]): Promise<void> {
  await tx
    .insert(knowledgeFiles)
    .values(changes.map(({ file, digest }) => ({ base, file, digest, indexedAt: tx.now })))
    .onConflictDoUpdate({
      target: [knowledgeFiles.base, knowledgeFiles.file],
      set: { digest: sql`excluded.digest`, indexedAt: tx.now },
    });
  await removeEntries(
    tx,
    changes.map(({ file }) => sourceOf(base, file)),
  );
  const entries = changes.flatMap(({ file, sections }) =>
    sections.map(({ heading, text }) => ({ source: sourceOf(base, file), title: heading, text, file })),
  );
  await addEntries(
    tx,
    "document",
    entries.map((entry) => ({ ...entry, base, at: tx.now, tags: [EVERYONE] })),
  );
}

export const hasDocuments = async (db: Db, base: string): Promise<boolean> =>
  (await db.select().from(knowledgeFiles).where(eq(knowledgeFiles.base, base)).limit(1)).length > 0;

export async function forgetOtherBases(tx: Tx, kept: string[]): Promise<void> {
  await tx.delete(knowledgeFiles).where(notInArray(knowledgeFiles.base, kept));
  await tx.delete(searchEntries).where(and(eq(searchEntries.kind, "document"), notInArray(searchEntries.base, kept)));
}

export async function listBases(db: Db, bases: Record<string, KnowledgeBase>) {
  if (Object.keys(bases).length === 0) return [];
  const rows = await db
    .select({ id: knowledgeFiles.base, documents: count(), changedAt: max(knowledgeFiles.indexedAt) })
    .from(knowledgeFiles)
    .groupBy(knowledgeFiles.base);
  return Object.keys(bases).map((id) => rows.find((row) => row.id === id) ?? { id, documents: 0, changedAt: null });
}

/** From the index, since this process may not have the folder. */
export function readDocument(db: Db, base: string, file: string): Promise<Section[]> {
  return db
    .select({ heading: searchEntries.title, text: searchEntries.text })
    .from(searchEntries)
    .where(eq(searchEntries.source, sourceOf(base, file)))
    .orderBy(asc(searchEntries.id));
}
