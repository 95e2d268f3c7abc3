import { and, eq, gt, notInArray } from "drizzle-orm";
import { z } from "zod";
import { audit } from "../../core/audit/audit.ts";
import { type Actor, hasRole } from "../../core/chat/roles.ts";
import { didYouMean } from "../../core/config/suggest.ts";
import { theRow } from "../../core/db/rows.ts";
import { demandRightToRota } from "../../core/people/teams.ts";
import type { Tx } from "../../core/runtime/runtime.ts";
import { DAY_MS, later } from "../../core/util/clock.ts";
import { WordedRefusal } from "../../core/util/errors.ts";
import { lockRota, type NamedRota } from "./rotas.ts";
import { overrides } from "./tables.ts";

export const HANDOVER_JOB = "handover";
const LONGEST_MS = 366 * DAY_MS;

const time = z.iso.datetime({ offset: true, error: "must be an RFC 3339 time, such as 2026-03-01T09:00:00Z" });

export const overrideRequest = z.object({
  person: z.string().describe("The name of a person in the config"),
  from: time.optional().describe("Default: now"),
  until: time,
});

interface Wanted {
  person: string;
  from?: Date | string;
  until: Date | string;
}

const reachablePeople = ({ directory }: Tx) =>
  [...directory.people.values()].filter(({ accounts }) => accounts.length > 0).map(({ name }) => name);

export async function addOverride(
  tx: Tx,
  rota: NamedRota,
  { person, ...wanted }: Wanted,
  actor: Actor,
  approvers: Actor[] = [],
) {
  demandRightToRota(tx.directory, rota.id, actor, ...approvers);
  const known = reachablePeople(tx);
  if (!known.includes(person)) {
    throw new WordedRefusal(400, "no_such_person", (t) =>
      t(
        `"${person}" cannot be paged.${didYouMean(person, known) || " Name someone who has a [people.*] table with an account."}`,
        `无法通知“${person}”。请指定在 [people.*] 中配置了账号的人。`,
      ),
    );
  }
  if (!hasRole(tx.directory.people.get(person)?.role ?? "none", "operator")) {
    throw new WordedRefusal(400, "not_an_operator", (t) =>
      t(
        `${person} is a viewer, and so could not acknowledge a page. Give them the operator role first.`,
        `${person} 是 viewer，无法认领告警。请先授予 operator 角色。`,
      ),
    );
  }
  const from = new Date(Math.max(new Date(wanted.from ?? tx.now).getTime(), tx.now.getTime()));
  const until = new Date(wanted.until);
  if (!(until > from && until <= later(from, LONGEST_MS))) {
    throw new WordedRefusal(400, "invalid_period", (t) =>
      t(
        "An override must end in the future, after it begins and within a year.",
        "替班须在未来结束，且时长不超过一年。",
      ),
    );
  }
  await lockRota(tx, rota);
  const row = { rota: rota.id, person, from, until, by: actor.name };
  const override = theRow(await tx.insert(overrides).values(row).returning());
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

/** Somebody who has left the config cannot be paged, so the rota's own person takes the time back. */
export async function dropOverridesOfLeavers(tx: Tx): Promise<void> {
  await tx.delete(overrides).where(and(gt(overrides.until, tx.now), notInArray(overrides.person, reachablePeople(tx))));
}

async function record(tx: Tx, actor: Actor, action: string, override: typeof overrides.$inferSelect): Promise<void> {
  const { id, rota, person, from, until } = override;
  const details = { id, rota, person, from: from.toISOString(), until: until.toISOString() };
  await audit(tx, { actor, action, details });
  tx.publish({ type: "nudge", job: HANDOVER_JOB });
}
