import { and, eq, inArray, isNull, notBetween, or } from "drizzle-orm";
import { audit } from "../../core/audit/audit.ts";
import { type Address, sameChat } from "../../core/chat/address.ts";
import { directChatWith } from "../../core/chat/directory.ts";
import { literal } from "../../core/chat/markdown.ts";
import type { Actor } from "../../core/chat/roles.ts";
import { notify, post } from "../../core/outbox/post.ts";
import { withdraw } from "../../core/outbox/reach.ts";
import { summon } from "../../core/outbox/summon.ts";
import { outbox } from "../../core/outbox/tables.ts";
import { finds, fromNow, type Job, timeBy } from "../../core/runtime/background.ts";
import { type Runtime, type Tx, transact } from "../../core/runtime/runtime.ts";
import { MINUTE_MS, SECOND_MS } from "../../core/util/clock.ts";
import { WordedRefusal } from "../../core/util/errors.ts";
import type { Translate, Worded } from "../../core/util/language.ts";
import { paragraphs } from "../../core/util/text.ts";
import { beginClimb, climbOn, hasFailed, hasWork, reachesOf, type Subject } from "./climb.ts";
import type { PagingConfig } from "./config.ts";
import { type Rung, wayWord } from "./ladder.ts";
import { ladderOf } from "./rules.ts";
import { type Attempt, type Climb, drills } from "./tables.ts";

const ANSWER = "/page ok";

/** Long enough to tell the ways apart, and short enough to sit through. */
const GAP_MS = 20 * SECOND_MS;

/** How long after its last way a test can still be answered. */
const OPEN_FOR_MS = 5 * MINUTE_MS;

const testPage = (tx: Tx): Subject => ({
  async send(person, to, tag) {
    const title = (t: Translate) => t("Test page from Dutyroom", "Dutyroom 测试呼叫");
    const text = (t: Translate) => t("Nothing is wrong. Acknowledge it to end the test.", "没有故障。认领即结束测试。");
    if (to.way === "chat") {
      const card = (t: Translate) => ({
        title: title(t),
        actions: [{ label: t("Acknowledge", "认领"), command: ANSWER }],
      });
      await post(tx, { to: [directChatWith(to)], kind: "alert", tag, say: (t) => ({ text: text(t), card: card(t) }) });
    } else {
      const say = (t: Translate) => ({ title: title(t), text: text(t) });
      await summon(tx, { to, person, severity: "critical", purpose: "test", command: ANSWER, tag, say });
    }
    return true;
  },
});

function hurried(ladder: Rung[]): Rung[] {
  const times = [...new Set(ladder.map(({ afterMs }) => afterMs))];
  return ladder.map(({ way, afterMs }) => ({ way, afterMs: times.indexOf(afterMs) * GAP_MS }));
}

/** Pages a person by their ladder for critical pages, whatever the hour. Returns its ways, in order. */
export async function beginDrill(tx: Tx, config: PagingConfig, person: string, reportTo: Address[], actor: Actor) {
  if ((await reachesOf(tx, tx.directory, person)).length === 0) {
    throw new WordedRefusal(409, "unreachable", (t) =>
      t(`${person} has no account and no verified contact.`, `${person} 没有账号，也没有已验证的联系方式。`),
    );
  }
  const idle = { person, reportTo, rungs: [], attempts: [], isWaiting: false, steppedAt: tx.now };
  const [begun] = await tx.insert(drills).values(idle).onConflictDoNothing().returning();
  if (!begun) {
    throw new WordedRefusal(409, "test_under_way", (t) =>
      t(
        `A test page for ${person} is under way. ${ANSWER} ends it.`,
        `${person} 的测试呼叫正在进行。发送 ${ANSWER} 可结束。`,
      ),
    );
  }
  const climb = await beginClimb(tx, testPage(tx), person, hurried(ladderOf(config, person, "critical")));
  await tx.update(drills).set(climb).where(eq(drills.person, person));
  await audit(tx, { actor, action: "page.tested", details: { person } });
  return [...new Set([...climb.attempts, ...climb.rungs].map(({ way }) => way))];
}

/** Ends a person's test, and tells whoever began it how each way did. Returns the same for `answeredIn`, if they had one. */
export async function endDrill(tx: Tx, person: string, answeredIn?: Address): Promise<Worded<string> | undefined> {
  const [drill] = await tx.delete(drills).where(eq(drills.person, person)).returning();
  if (!drill) return undefined;
  const tags = drill.attempts.map(({ tag }) => tag);
  await withdraw(tx, inArray(outbox.tag, tags));
  const name = literal(person);
  const verdict: Worded<string> = (t) =>
    answeredIn
      ? t(`${name} acknowledged the test page.`, `${name} 已认领测试呼叫。`)
      : t(`${name} did not acknowledge the test page.`, `${name} 未认领测试呼叫。`);
  const report: Worded<string> = (t) => paragraphs(verdict(t), linesOf(drill, t));
  const elsewhere = drill.reportTo.filter((chat) => !answeredIn || !sameChat(chat, answeredIn));
  await notify(tx, elsewhere, report);
  return elsewhere.length < drill.reportTo.length ? report : verdict;
}

function lineOf({ way, via, outcome, why }: Attempt, t: Translate): string {
  const how = outcome === "missed" ? `✗ ${why ?? t("not delivered", "未送达")}` : t("✓ sent", "✓ 已发出");
  return `- ${wayWord(way, t)} (${literal(via)}): ${literal(how)}`;
}

const linesOf = ({ attempts, rungs }: Climb, t: Translate): string =>
  [
    ...attempts.map((attempt) => lineOf(attempt, t)),
    ...rungs.map(({ way }) => `- ${wayWord(way, t)}: ${t("not tried, as the test ended first", "测试已结束，未尝试")}`),
  ].join("\n");

export function drillWhenDue(runtime: Runtime): Job {
  const { db, clock } = runtime;
  const isOver = and(isNull(drills.dueAt), notBetween(drills.steppedAt, fromNow(-OPEN_FOR_MS), fromNow(OPEN_FOR_MS)));
  const due = db
    .select({ person: drills.person })
    .from(drills)
    .where(or(hasWork(drills), isOver));
  return {
    name: "drills",
    role: "gateway",
    when: finds(due),
    exclusive: true,
    async run() {
      for (const { person } of await due.execute(timeBy(clock))) await transact(runtime, (tx) => drillOn(tx, person));
    },
  };
}

async function drillOn(tx: Tx, person: string): Promise<void> {
  const [drill] = await tx.select().from(drills).where(eq(drills.person, person)).for("update");
  if (!drill) return;
  const climb = await climbOn(tx, testPage(tx), drill);
  await tx.update(drills).set(climb).where(eq(drills.person, person));
  const isOpen = Math.abs(tx.now.getTime() - climb.steppedAt.getTime()) < OPEN_FOR_MS && !hasFailed(climb);
  if (!climb.dueAt && !isOpen) await endDrill(tx, person);
}
