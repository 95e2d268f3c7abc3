// What people are told ahead of time: that their shift is coming, and that nobody's is.
import { literal } from "../../core/chat/markdown.ts";
import { tellAdmins } from "../../core/outbox/post.ts";
import type { Job } from "../../core/runtime/background.ts";
import { type Runtime, type Tx, transact } from "../../core/runtime/runtime.ts";
import { DAY_MS, later, MINUTE_MS } from "../../core/util/clock.ts";
import { distinctBy } from "../../core/util/collections.ts";
import { tellPerson } from "./absences.ts";
import type { NamedRota } from "./config.ts";
import { configStored } from "./follow-config.ts";
import { rosterAround } from "./roster.ts";
import { feedOf, gapsIn, lockRota, stateOf, updateRota } from "./rotas.ts";
import { type Roster, type Stint, stintsBetween } from "./shifts.ts";
import { latest, overlap, spanOf } from "./spans.ts";
import { NOT_TRIED, type RotaState } from "./tables.ts";
import { describeGaps, describePeriods } from "./wording.ts";

const GAP_NOTICE_MS = 3 * DAY_MS;
/** A warning covers this much, so a gap that comes every night makes one message a week. */
const GAPS_LISTED_MS = 10 * DAY_MS;

const turnOf = ({ source, person, turnEndsMs }: Stint) => `${person} ${source === "config" ? turnEndsMs : source}`;

/** Each person's next stint, unless it only goes on with a turn that they know of. */
function remindersDue({ remind_before }: NamedRota, roster: Roster, { reminded }: RotaState, now: Date): Stint[] {
  if (!remind_before) return [];
  const stints = [...stintsBetween(roster, now, later(now, remind_before))];
  const next = distinctBy(stints, ({ person }) => person).slice(1);
  return next.filter((stint) => stint.person && !Object.hasOwn(reminded, turnOf(stint)));
}

const hasNewGap = (roster: Roster, { warnedGaps }: RotaState, now: Date): boolean =>
  gapsIn(roster, now, later(now, GAP_NOTICE_MS)).some((gap) => {
    const left = { ...spanOf(gap), fromMs: Math.max(gap.from.getTime(), now.getTime()) };
    return !warnedGaps.some((warned) => overlap(warned, left));
  });

async function remind(tx: Tx, rota: NamedRota, roster: Roster): Promise<void> {
  const state = await lockRota(tx, rota);
  const reminded = Object.entries(state.reminded).filter(([, untilMs]) => untilMs > tx.now.getTime());
  for (const stint of remindersDue(rota, roster, state, tx.now)) {
    const ofTurn = [
      ...stintsBetween(roster, stint.from, new Date(Math.min(stint.turnEndsMs, roster.known.untilMs) - 1)),
    ];
    const periods = [stint, ...ofTurn.slice(1).filter((other) => turnOf(other) === turnOf(stint))];
    reminded.push([turnOf(stint), Math.max(stint.turnEndsMs, stint.until.getTime())]);
    await tellPerson(tx, stint.person ?? "", (t) => {
      const times = describePeriods(periods, rota.timezone, t);
      return t(`Your shift in ${rota.id} is coming: ${times}.`, `你即将在 ${rota.id} 值班：${times}。`);
    });
  }
  await updateRota(tx, rota, { reminded: Object.fromEntries(reminded) });
}

async function warnOfGaps(tx: Tx, rota: NamedRota, roster: Roster): Promise<void> {
  if (!hasNewGap(roster, await lockRota(tx, rota), tx.now)) return;
  const gaps = gapsIn(roster, tx.now, later(tx.now, GAPS_LISTED_MS));
  await updateRota(tx, rota, { warnedGaps: gaps.map(spanOf) });
  const ahead = gaps.map(({ from, until }) => ({ from: latest(from, tx.now), until }));
  await tellAdmins(
    tx,
    (t) =>
      `**${literal(rota.id)}**: ${literal(describeGaps(ahead, rota.timezone)(t))} ` +
      t("Fill the time with `/override`, or with a layer.", "可用 `/override` 或增加一层排班来补上。"),
    rota.deliver_to.length > 0 ? rota.deliver_to : undefined,
  );
}

export function giveNotice(runtime: Runtime, rotas: NamedRota[]): Job {
  const { db, clock } = runtime;
  async function lookAhead(rota: NamedRota): Promise<void> {
    const now = clock.now();
    // The feed comes first: once it is seen to have been fetched, its events are there to be read.
    const [state, feed] = await Promise.all([stateOf(db, rota.id), feedOf(db, rota)]);
    if (!state || feed?.settings === NOT_TRIED) return;
    const horizon = later(now, Math.max(GAPS_LISTED_MS, rota.remind_before || 0));
    const roster = await rosterAround(db, rota, now, horizon);
    if (remindersDue(rota, roster, state, now).length > 0) await transact(runtime, (tx) => remind(tx, rota, roster));
    if (rota.warn_of_gaps && hasNewGap(roster, state, now))
      await transact(runtime, (tx) => warnOfGaps(tx, rota, roster));
  }
  return {
    name: "rota-notices",
    role: "gateway",
    everyMs: MINUTE_MS,
    exclusive: true,
    async run() {
      await configStored(runtime);
      for (const rota of rotas) await lookAhead(rota);
    },
  };
}
