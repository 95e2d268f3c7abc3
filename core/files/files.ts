import { and, eq, gt, sql } from "drizzle-orm";
import type { Db } from "../db/store.ts";
import { DAY_MS, later } from "../util/clock.ts";
import { files, type StoredFile } from "./tables.ts";

const LINK_LIFETIME_MS = 7 * DAY_MS;

export const isImage = ({ mediaType }: Pick<StoredFile, "mediaType">): boolean =>
  mediaType?.startsWith("image/") ?? false;

export async function readFile(db: Db, id: string): Promise<StoredFile | undefined> {
  return (await db.select().from(files).where(eq(files.id, id)))[0];
}

/** Opens an image to whoever has its link, for a week. */
export async function publishImage(db: Db, id: string, now: Date): Promise<void> {
  await db
    .update(files)
    .set({ publicUntil: later(now, LINK_LIFETIME_MS) })
    .where(and(eq(files.id, id), sql`starts_with(${files.mediaType}, 'image/')`));
}

export async function readPublishedImage(db: Db, id: string, now: Date): Promise<StoredFile | undefined> {
  return (
    await db
      .select()
      .from(files)
      .where(and(eq(files.id, id), gt(files.publicUntil, now)))
  )[0];
}
