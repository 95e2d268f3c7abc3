import { and, eq, gt } from "drizzle-orm";
import { z } from "zod";
import { audit } from "../../core/audit/audit.ts";
import type { Directory } from "../../core/chat/directory.ts";
import { type Actor, hasRole } from "../../core/chat/roles.ts";
import { didYouMean } from "../../core/config/suggest.ts";
import { theRow } from "../../core/db/rows.ts";
import { demandRightToRota } from "../../core/people/teams.ts";
import type { Tx } from "../../core/runtime/runtime.ts";
import { DAY_MS, later } from "../../core/util/clock.ts";
import { WordedRefusal } from "../../core/util/errors.ts";
import type { NamedRota } from "./config.ts";
import { canBePaged } from "./follow-config.ts";
import { absencesDuring, NEVER } from "./roster.ts";
import { HANDOVER_JOB, lockRota } from "./rotas.ts";
import { latest, overlap, type Span, spanOf } from "./spans.ts";
import { type Override, overrides } from "./tables.ts";

const LONGEST_MS = 366 * DAY_MS;

const time = z.iso.datetime({ offset: true, error: "must be an RFC 3339 time, such as 2026-03-01T09:00:00Z" });

export const overrideRequest = z.object({
  person: z.string().describe("The name of a person in the config"),
  from: time.optional().describe("Default: now"),
  until: time,
});

export interface Wanted {
  person: string;
  from?: Date | string;
  until: Date | string;
}

/** Refuses somebody who could not answer a page at those times. */
export async function demandAbleToCover(tx: Tx, person: string, ...spans: Span[]): Promise<void> {
  demandPageable(tx.directory, person);
  if (!hasRole(tx.directory.people.get(person)?.role ?? "none", "operator")) {
    throw new WordedRefusal(400, "not_an_operator", (t) =>
      t(
        `${person} is a viewer, and so could not acknowledge a page. Give them the operator role first.`,
        `${person} 是 viewer，无法认领告警。请先授予 operator 角色。`,
      ),
    );
  }
  const coming = await absencesDuring(tx, { from: tx.now, until: NEVER });
  const away = coming.find((one) => one.person === person && spans.some((span) => overlap(span, spanOf(one))));
  if (away) {
    throw new WordedRefusal(409, "is_away", (t) =>
      t(
        `${person} is away for some of that time. Name somebody else, or first send /away cancel ${away.id}.`,
        `${person} 在这段时间内请假。请另选他人，或先发送 /away cancel ${away.id}。`,
      ),
    );
  }
}

export function demandPageable(directory: Directory, person: string): void {
  if (canBePaged(directory, person)) return;
  const known = [...directory.people.keys()].filter((name) => canBePaged(directory, name));
  throw new WordedRefusal(400, "no_such_person", (t) =>
    t(
      `"${person}" cannot be paged.${didYouMean(person, known) || " Name someone who has a [people.*] table with an account or a contact."}`,
      `无法通知“${person}”。请指定在 [people.*] 中配置了账号或联系方式的人。`,
    ),
  );
}

/** The past cannot be changed, so a period begins now at the earliest. */
export function periodAhead(wanted: Omit<Wanted, "person">, now: Date): { from: Date; until: Date } {
  const [from, until] = [latest(new Date(wanted.from ?? now), now), new Date(wanted.until)];
  if (until > from && until <= later(from, LONGEST_MS) && until < NEVER) return { from, until };
  throw new WordedRefusal(400, "invalid_period", (t) =>
    t("The time must end in the future, after it begins and within a year.", "须在未来结束，且时长不超过一年。"),
  );
}

export async function addOverride(tx: Tx, rota: NamedRota, wanted: Wanted, actor: Actor, approvers: Actor[] = []) {
  demandRightToRota(tx.directory, rota.id, actor, ...approvers);
  const period = periodAhead(wanted, tx.now);
  await demandAbleToCover(tx, wanted.person, spanOf(period));
  await lockRota(tx, rota);
  return storeOverride(tx, { rota: rota.id, person: wanted.person, ...period }, actor);
}

/** For a caller that has checked it, and locked the rota. */
export async function storeOverride(tx: Tx, row: Omit<Override, "id" | "by">, actor: Actor): Promise<Override> {
  const override = theRow(
    await tx
      .insert(overrides)
      .values({ ...row, by: actor.name })
      .returning(),
  );
  await record(tx, actor, "override.added", override);
  return override;
}

/** One that has begun ends now, so the calendar still shows who was on call. */
export async function removeOverride(tx: Tx, id: number, actor: Actor, approvers: Actor[] = []): Promise<void> {
  const isIt = and(eq(overrides.id, id), gt(overrides.until, tx.now));
  const [override] = await tx.select().from(overrides).where(isIt).for("update");
  if (!override) {
    throw new WordedRefusal(404, "no_such_override", (t) =>
      t(
        `There is no current or coming override ${id}. /oncall lists them.`,
        `没有编号为 ${id} 的替班，可用 /oncall 查看。`,
      ),
    );
  }
  demandRightToRota(tx.directory, override.rota, actor, ...approvers);
  if (override.from >= tx.now) await tx.delete(overrides).where(isIt);
  else await tx.update(overrides).set({ until: tx.now }).where(isIt);
  await record(tx, actor, "override.removed", override);
}

async function record(tx: Tx, actor: Actor, action: string, override: Override): Promise<void> {
  const { id, rota, person, from, until } = override;
  const details = { id, rota, person, from: from.toISOString(), until: until.toISOString() };
  await audit(tx, { actor, action, details });
  tx.publish({ type: "nudge", job: HANDOVER_JOB });
}
