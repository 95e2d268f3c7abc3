import { and, eq, gt, isNotNull, isNull, lt, notExists } from "drizzle-orm";
import { SERVER } from "../../../core/audit/audit.ts";
import { inlineCode } from "../../../core/chat/markdown.ts";
import { tellAdmins } from "../../../core/outbox/post.ts";
import type { Job } from "../../../core/runtime/background.ts";
import { type Runtime, transact } from "../../../core/runtime/runtime.ts";
import { formatDuration, HOUR_MS, later } from "../../../core/util/clock.ts";
import { verdicts } from "../tables.ts";
import type { LearningConfig } from "./config.ts";
import { decide } from "./lessons.ts";
import { lessons } from "./tables.ts";

/** A lesson is in use while findings blame its cause or agents read its skill. */
export function archiveUnusedLessons(runtime: Runtime, { learning: { archive_after } }: LearningConfig): Job {
  return {
    name: "learning:archive",
    role: "gateway",
    everyMs: HOUR_MS,
    run: () =>
      transact(runtime, async (tx) => {
        const cutoff = later(tx.now, -archive_after);
        const blamedLately = tx
          .select()
          .from(verdicts)
          .where(and(eq(verdicts.playbook, lessons.name), gt(verdicts.at, cutoff)));
        const unused = await tx
          .select()
          .from(lessons)
          .where(
            and(
              isNotNull(lessons.activeVersion),
              isNull(lessons.archivedAt),
              lt(lessons.usedAt, cutoff),
              notExists(blamedLately),
            ),
          )
          .for("update");
        for (const lesson of unused) {
          await decide(tx, lesson, "archive", SERVER);
          const [name, idle, undo] = [
            inlineCode(lesson.name),
            formatDuration(archive_after),
            `\`/lesson restore ${lesson.id}\``,
          ];
          await tellAdmins(tx, (t) =>
            t(
              `I archived ${name}, which went unused for ${idle}. ${undo} brings it back.`,
              `${name} 已 ${idle} 未使用，现已归档。发送 ${undo} 可恢复。`,
            ),
          );
        }
      }),
  };
}
