import { and, eq, gt } from "drizzle-orm";
import { z } from "zod";
import { audit } from "../../core/audit/audit.ts";
import { literal } from "../../core/chat/markdown.ts";
import type { Actor } from "../../core/chat/roles.ts";
import { theRow } from "../../core/db/rows.ts";
import type { Db } from "../../core/db/store.ts";
import { notify } from "../../core/outbox/post.ts";
import { demandRightToRota } from "../../core/people/teams.ts";
import type { Tx } from "../../core/runtime/runtime.ts";
import { later } from "../../core/util/clock.ts";
import { WordedRefusal } from "../../core/util/errors.ts";
import type { Worded } from "../../core/util/language.ts";
import { tellPerson } from "./absences.ts";
import type { NamedRota, Rotas } from "./config.ts";
import { peopleOf } from "./definition.ts";
import { demandAbleToCover, overrideRequest, periodAhead, storeOverride } from "./overrides.ts";
import { LOOK_AHEAD_MS, lockRota, rotaNamed, scheduleOf } from "./rotas.ts";
import { ALWAYS, common, datesOf, latest, overlap, type Span, spanOf } from "./spans.ts";
import { type Swap, swaps } from "./tables.ts";
import { describeSwap } from "./wording.ts";

/** Each becomes an override. */
const MOST_PERIODS = 100;

const time = overrideRequest.shape.until.optional();
const whichShift = z.object({
  from: time.describe("The shift that is under way at this time, or else the next. Default: now"),
  until: time.describe("With this, all of the person's time from `from` until then instead"),
});

export const swapRequest = whichShift.extend({
  person: z.string().optional().describe("Whose shift it is. Default: whoever asks"),
  colleague: z.string().describe("Who is asked to take it"),
  inReturn: whichShift.optional().describe("For an exchange, the colleague's shift. {} is their next"),
});

export const swapAnswer = z.enum(["accept", "decline", "cancel"]);

export interface WhichShift {
  from?: Date | string;
  until?: Date | string;
}

/** A turn of nights is one shift of several periods. */
async function timesOf(tx: Tx, rota: NamedRota, person: string, which: WhichShift): Promise<Span[]> {
  const start = latest(new Date(which.from ?? tx.now), tx.now);
  const { from, until } = periodAhead({ from: start, until: which.until ?? later(start, LOOK_AHEAD_MS) }, tx.now);
  const theirs = (await scheduleOf(tx, rota, from, later(until, -1))).filter((stint) => stint.person === person);
  const meant = which.until ? theirs : theirs.filter(({ source }) => source === theirs[0]?.source);
  const bounds = which.until ? spanOf({ from, until }) : { ...ALWAYS, fromMs: tx.now.getTime() };
  if (meant.length > 0 && meant.length <= MOST_PERIODS) return meant.map((stint) => common(spanOf(stint), bounds));
  throw new WordedRefusal(400, "no_such_shift", (t) =>
    meant.length > 0
      ? t(`That is over ${MOST_PERIODS} shifts. Name a shorter time.`, `超过 ${MOST_PERIODS} 个班次，请缩短时间。`)
      : t(`${person} has no shift in ${rota.id} at that time.`, `${person} 在该时间没有 ${rota.id} 的班次。`),
  );
}

export async function askForSwap(
  tx: Tx,
  rota: NamedRota,
  wanted: WhichShift & { person?: string; colleague: string; inReturn?: WhichShift },
  actor: Actor,
  approvers: Actor[] = [],
): Promise<Swap> {
  const me = tx.directory.personOf(actor)?.name;
  const { person: asker = me ?? actor.name, colleague, inReturn } = wanted;
  if (asker === colleague)
    throw new WordedRefusal(400, "same_person", (t) => t("Name a colleague to swap with.", "请指定另一位同事。"));
  // Anyone may offer their own shift to somebody of the rota or of its team.
  if (asker !== me) demandRightToRota(tx.directory, rota.id, actor, ...approvers);
  const gives = await timesOf(tx, rota, asker, wanted);
  await demandAbleToCover(tx, colleague, ...gives);
  const taker: Actor = { id: `person:${colleague}`, name: colleague, role: "operator" };
  if (!peopleOf(rota).includes(colleague)) demandRightToRota(tx.directory, rota.id, actor, taker, ...approvers);
  const takes = inReturn ? await timesOf(tx, rota, colleague, inReturn) : [];
  if (inReturn) await demandAbleToCover(tx, asker, ...takes);

  const expiresAt = new Date(Math.min(...[gives, takes].flatMap((spans) => spans.at(-1)?.untilMs ?? [])));
  const swap = theRow(
    await tx.insert(swaps).values({ rota: rota.id, asker, colleague, gives, takes, expiresAt }).returning(),
  );
  await audit(tx, { actor, action: "swap.asked", details: { id: swap.id, rota: rota.id, asker, colleague } });
  await notify(tx, await tx.directory.resolve(tx, [taker.id], tx.now), (t) => ({
    text: literal(describeSwap(swap, rota)(t)),
    card: {
      title: t(`${asker} asks you to take a shift`, `${asker} 请你替班`),
      actions: [
        { label: t("Accept", "同意"), command: `/swap accept ${swap.id}`, style: "primary" },
        { label: t("Decline", "拒绝"), command: `/swap decline ${swap.id}` },
      ],
    },
  }));
  return swap;
}

export async function openSwaps(db: Db, rotas: Rotas, now: Date): Promise<Swap[]> {
  const rows = await db.select().from(swaps).where(gt(swaps.expiresAt, now)).orderBy(swaps.id);
  return rows.filter(({ rota }) => Object.hasOwn(rotas, rota));
}

/** What is left of `spans`, provided that it is still the giver's to give. */
async function stillTheirs(tx: Tx, rota: NamedRota, giver: string, spans: Span[]): Promise<Span[]> {
  const ahead = { ...ALWAYS, fromMs: tx.now.getTime() };
  const left = spans.filter((span) => overlap(span, ahead)).map((span) => common(span, ahead));
  for (const { fromMs, untilMs } of left) {
    const stints = await scheduleOf(tx, rota, new Date(fromMs), new Date(untilMs - 1));
    if (stints.every(({ person }) => person === giver)) continue;
    throw new WordedRefusal(409, "rota_changed", (t) =>
      t(
        `The rota has changed, and that time is no longer ${giver}'s. Decline this, and ask anew.`,
        `值班表已变动，该时段已不属于 ${giver}。请拒绝此请求后重新发起。`,
      ),
    );
  }
  return left;
}

async function carryOut(tx: Tx, rota: NamedRota, { asker, colleague, gives, takes }: Swap, actor: Actor) {
  await lockRota(tx, rota);
  const parts = [
    { person: colleague, spans: await stillTheirs(tx, rota, asker, gives) },
    { person: asker, spans: await stillTheirs(tx, rota, colleague, takes) },
  ].filter(({ spans }) => spans.length > 0);
  for (const { person, spans } of parts) await demandAbleToCover(tx, person, ...spans);
  for (const { person, spans } of parts)
    for (const span of spans) await storeOverride(tx, { rota: rota.id, person, ...datesOf(span) }, actor);
}

const OUTCOMES = {
  accept: ["accepted", "已同意"],
  decline: ["declined", "已拒绝"],
  cancel: ["cancelled", "已撤回"],
} as const;

/** The colleague accepts or declines, and the asker cancels. An admin may do either. */
export async function answerSwap(
  tx: Tx,
  rotas: Rotas,
  id: number,
  answer: z.output<typeof swapAnswer>,
  actor: Actor,
): Promise<Worded<string>> {
  const isIt = and(eq(swaps.id, id), gt(swaps.expiresAt, tx.now));
  const [swap] = await tx.select().from(swaps).where(isIt).for("update");
  if (!swap) {
    throw new WordedRefusal(404, "no_such_swap", (t) =>
      t(
        `Swap ${id} is not awaiting an answer. /swap lists those that are.`,
        `换班 ${id} 不在等待答复，可用 /swap 查看。`,
      ),
    );
  }
  const [me, entitled] = [tx.directory.personOf(actor)?.name, answer === "cancel" ? swap.asker : swap.colleague];
  if (me !== entitled && actor.role !== "admin") {
    throw new WordedRefusal(403, "not_your_swap", (t) =>
      t(`Only ${entitled} or an admin can ${answer} swap ${id}.`, `只有 ${entitled} 或管理员可以这样处理换班 ${id}。`),
    );
  }
  const rota = rotaNamed(rotas, swap.rota);
  if (answer === "accept") await carryOut(tx, rota, swap, actor);
  await tx.delete(swaps).where(isIt);
  const [en, zh] = OUTCOMES[answer];
  await audit(tx, { actor, action: `swap.${en}`, details: { id, rota: rota.id } });
  const outcome: Worded<string> = (t) =>
    t(`${actor.name} ${en}. `, `${actor.name} ${zh}。`) + describeSwap(swap, rota)(t);
  for (const person of [swap.asker, swap.colleague]) if (person !== me) await tellPerson(tx, person, outcome);
  return outcome;
}
