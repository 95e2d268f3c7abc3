import { and, desc, eq, isNotNull, lt } from "drizzle-orm";
import { audit } from "../../../core/audit/audit.ts";
import type { Actor } from "../../../core/chat/roles.ts";
import type { Db } from "../../../core/db/store.ts";
import type { Tx } from "../../../core/runtime/runtime.ts";
import { Refusal } from "../../../core/util/errors.ts";
import type { Worded } from "../../../core/util/language.ts";
import { parseStoredPlaybook } from "../playbooks/load.ts";
import { storePlaybooks } from "../playbooks/stored.ts";
import { trackRecord } from "../verdicts.ts";
import { type Lesson, type LessonVersion, lessons, lessonVersions } from "./tables.ts";
import { type Texts, validate } from "./validate.ts";

export const LESSON_STATES = ["proposed", "rejected", "active", "archived"] as const;

export function stateOf({ activeVersion, proposedVersion, archivedAt }: Lesson): (typeof LESSON_STATES)[number] {
  if (activeVersion && !archivedAt) return "active";
  if (proposedVersion) return "proposed";
  return activeVersion ? "archived" : "rejected";
}

export async function findLesson(db: Db, id: number, { locked = false } = {}): Promise<Lesson | undefined> {
  const query = db.select().from(lessons).where(eq(lessons.id, id));
  return (await (locked ? query.for("update") : query))[0];
}

/** Newest first. */
export const listLessons = (db: Db, limit: number, before?: number, onlyWaiting = false): Promise<Lesson[]> =>
  db
    .select()
    .from(lessons)
    .where(
      and(
        before === undefined ? undefined : lt(lessons.id, before),
        onlyWaiting ? isNotNull(lessons.proposedVersion) : undefined,
      ),
    )
    .orderBy(desc(lessons.id))
    .limit(limit);

/** Newest first. */
export const versionsOf = (db: Db, { id }: Lesson): Promise<LessonVersion[]> =>
  db.select().from(lessonVersions).where(eq(lessonVersions.lessonId, id)).orderBy(desc(lessonVersions.version));

/** How the version in force has fared. */
export async function recordOf(db: Db, { id, name, activeVersion }: Lesson) {
  if (!activeVersion) return null;
  const [active] = await db
    .select()
    .from(lessonVersions)
    .where(and(eq(lessonVersions.lessonId, id), eq(lessonVersions.version, activeVersion)));
  return active ? trackRecord(db, { playbook: name, digest: parseStoredPlaybook(name, active.playbook).digest }) : null;
}

/** Every change to a locked lesson ends here, so the playbook in force always follows it. */
async function save(tx: Tx, lesson: Lesson, actor: Actor, change: string, version?: number): Promise<Lesson> {
  const { id, ...columns } = lesson;
  await tx.update(lessons).set(columns).where(eq(lessons.id, id));
  const active = (await versionsOf(tx, lesson)).find((one) => one.version === lesson.activeVersion);
  await storePlaybooks(tx, `lesson:${id}`, active && !lesson.archivedAt ? { [lesson.name]: active.playbook } : {});
  await audit(tx, { actor, action: `lesson.${change}`, details: { lesson: id, name: lesson.name, version } });
  tx.record(undefined, { type: "record.changed", kind: "skill", id: lesson.name, change, by: actor });
  return lesson;
}

/** Adds a version, which does nothing until an admin approves it. It takes the place of one that was waiting. */
export async function propose(tx: Tx, lesson: Lesson, written: Texts, actor: Actor): Promise<Lesson> {
  const texts = validate(tx, lesson.name, written);
  const versions = await versionsOf(tx, lesson);
  const current = versions.find(({ version }) => version === (lesson.proposedVersion ?? lesson.activeVersion));
  if (current?.skill === texts.skill && current.playbook === texts.playbook)
    throw new Refusal(409, "unchanged", `That is the same as version ${current.version}.`);
  const version = versions.length + 1;
  await tx
    .insert(lessonVersions)
    .values({ ...texts, lessonId: lesson.id, version, proposedBy: actor.name, proposedAt: tx.now });
  return save(tx, { ...lesson, proposedVersion: version }, actor, "proposed", version);
}

export const DECISIONS = ["approve", "reject", "rollback", "archive", "restore"] as const;
export type Decision = (typeof DECISIONS)[number];

/** An admin's decision on a locked lesson. `named` is the version that they have read. */
export async function decide(
  tx: Tx,
  lesson: Lesson,
  decision: Decision,
  actor: Actor,
  named?: number,
): Promise<Lesson | { refusal: Worded<string> }> {
  const refuse = (en: string, zh: string) => ({ refusal: ((t) => t(en, zh)) satisfies Worded<string> });
  const { id, activeVersion, proposedVersion, archivedAt } = lesson;
  const inForce = (version: number) => ({ ...lesson, activeVersion: version, archivedAt: null, usedAt: tx.now });
  switch (decision) {
    case "approve":
    case "reject": {
      if (!proposedVersion)
        return refuse(`Nothing of lesson ${id} is waiting for approval.`, `经验 ${id} 没有待审批的版本。`);
      if (named !== undefined && named !== proposedVersion) {
        return refuse(
          `The version that waits is ${proposedVersion}, not ${named}. Read it first.`,
          `待审批的是版本 ${proposedVersion}，不是 ${named}，请先查看。`,
        );
      }
      if (decision === "reject")
        return save(tx, { ...lesson, proposedVersion: null }, actor, "rejected", proposedVersion);
      await tx
        .update(lessonVersions)
        .set({ approvedBy: actor.name })
        .where(and(eq(lessonVersions.lessonId, id), eq(lessonVersions.version, proposedVersion)));
      return save(tx, { ...inForce(proposedVersion), proposedVersion: null }, actor, "approved", proposedVersion);
    }
    case "rollback": {
      const earlier = (await versionsOf(tx, lesson)).find(
        ({ version, approvedBy }) =>
          approvedBy && (named === undefined ? version < (activeVersion ?? 0) : version === named),
      );
      if (earlier) return save(tx, inForce(earlier.version), actor, "rolled_back", earlier.version);
      return refuse(
        `Lesson ${id} has no such approved version to go back to. Archive it to stop it.`,
        `经验 ${id} 没有可回退到的已批准版本，如需停用请归档。`,
      );
    }
    case "archive":
      if (!activeVersion || archivedAt) return refuse(`Lesson ${id} is not in force.`, `经验 ${id} 并未生效。`);
      return save(tx, { ...lesson, archivedAt: tx.now }, actor, "archived", activeVersion);
    case "restore":
      if (!activeVersion || !archivedAt) return refuse(`Lesson ${id} is not archived.`, `经验 ${id} 并未归档。`);
      return save(tx, inForce(activeVersion), actor, "restored", activeVersion);
  }
}

/** A unified diff of both texts. */
export async function differences(from: LessonVersion | undefined, to: LessonVersion): Promise<string> {
  const { createTwoFilesPatch } = await import("diff");
  return (["playbook", "skill"] as const)
    .filter((part) => from?.[part] !== to[part])
    .map((part) =>
      createTwoFilesPatch(
        `v${from?.version ?? 0}/${part}`,
        `v${to.version}/${part}`,
        from?.[part] ?? "",
        to[part],
        undefined,
        undefined,
        { context: 2 },
      ),
    )
    .join("")
    .replace(/^=+\n/gm, "");
}
