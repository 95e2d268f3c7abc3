import { randomUUID } from "node:crypto";
import { and, eq, isNull, ne, sql } from "drizzle-orm";
import { directChatWith } from "../../core/chat/directory.ts";
import type { Summons } from "../../core/chat/notifier.ts";
import { theRow } from "../../core/db/rows.ts";
import { isIn, isUnsentPage } from "../../core/outbox/live-pages.ts";
import { type Attempt, attempts, outbox } from "../../core/outbox/tables.ts";
import type { Tx } from "../../core/runtime/runtime.ts";
import { later, SECOND_MS } from "../../core/util/clock.ts";
import { latestPageIn } from "../affinity/chat-messages.ts";
import { ownerOf } from "./acknowledge.ts";
import { capReached, recentAttempts, tellOfCap, within } from "./caps.ts";
import { limitsOf, type SummonsConfig } from "./config.ts";
import { newLink } from "./links.ts";
import { type Bundle, endSummonses, isAmong, lockUnsent, type Queued } from "./queue.ts";
import { newReplyCode } from "./replies.ts";
import { severityOf, wordBundle, worstOf } from "./wording.ts";

/** How long an urgent message waits for the page that it is about. */
const WAIT_FOR_PAGE_MS = 5 * SECOND_MS;
/** Beyond two tries' timeouts, for the pause between them and for storing the answer. */
const SLACK_MS = 10 * SECOND_MS;

export interface Beginning {
  config: SummonsConfig;
  publicUrl?: string;
  /** Why nothing can be sent by this notifier or channel. */
  whyUnusable(channel: string): string | undefined;
}

export interface Begun {
  attempt: Attempt;
  summons: Summons;
}

/** Stores an attempt as begun, unless what waits has to wait on, or misses. Its caller then makes the request. */
export async function begin(tx: Tx, beginning: Beginning, waiting: Bundle): Promise<Begun | undefined> {
  const { config, whyUnusable } = beginning;
  // So that two gateways neither split a bundle nor both take the last call under a cap.
  await tx.execute(sql`select pg_advisory_xact_lock(hashtext(${`dutyroom summons ${waiting[0].summoned.person}`}))`);
  const [first, ...rest] = await lockUnsent(tx, waiting);
  if (!first) return undefined;
  const bundle: Bundle = [first, ...rest];
  const miss = async (error: string) => void (await endSummonses(tx, isAmong(bundle), { state: "failed", error }));

  const unusable = whyUnusable(first.channel);
  if (unusable) return miss(unusable);
  const isUnproved = first.summoned.purpose === "code";
  if (!isUnproved && !(await ownerOf(tx, { ...first.summoned, channel: first.channel })))
    return miss("the contact was removed");
  const limits = limitsOf(config, first.way);
  const recent = limits ? await recentAttempts(tx, first) : [];
  const cap = limits && capReached(recent, limits, tx.now);
  if (cap) {
    if (!cap.isTold && first.summoned.purpose === "page") {
      await tx.insert(attempts).values({ ...attemptAt(tx, first), title: "", state: "capped", why: cap.key });
      await tellOfCap(tx, first, cap, config.delivery.notify);
    }
    return miss(`over the cap of ${cap.most} ${cap.english}`);
  }

  if (bundle.every((summons) => awaitsOthers(summons, tx.now))) return undefined;
  const dueAt = limits && endOfBundling(first, recent, limits.bundle_for, tx.now);
  if (dueAt) {
    await tx
      .update(outbox)
      .set({ dueAt })
      .where(and(isAmong(bundle), ne(outbox.dueAt, dueAt)));
    return undefined;
  }
  return (await awaitsItsPage(tx, worstOf(bundle))) ? undefined : store(tx, beginning, bundle);
}

const awaitsOthers = ({ createdAt, summoned: { waitsMs = 0 } }: Queued, now: Date): boolean =>
  Math.abs(now.getTime() - createdAt.getTime()) < waitsMs;

function endOfBundling({ channel, summoned }: Queued, recent: Attempt[], forMs: number, now: Date): Date | undefined {
  if (summoned.purpose !== "page") return undefined;
  const last = within(recent, forMs, now).find(
    (attempt) => attempt.state !== "capped" && attempt.channel === channel && attempt.address === summoned.address,
  );
  return last && later(last.begunAt, forMs);
}

const directChatOf = ({ channel, summoned }: Queued) => directChatWith({ channel, user: summoned.address });

async function awaitsItsPage(tx: Tx, summons: Queued): Promise<boolean> {
  const { channel, sessionId, createdAt } = summons;
  const hasWaited = Math.abs(tx.now.getTime() - createdAt.getTime()) >= WAIT_FOR_PAGE_MS;
  if (hasWaited || !tx.directory.channels.has(channel)) return false;
  const isOfIt = sessionId ? eq(outbox.sessionId, sessionId) : isNull(outbox.sessionId);
  return (await tx.$count(outbox, and(isUnsentPage, isIn(directChatOf(summons)), isOfIt))) > 0;
}

const attemptAt = ({ now }: Tx, { channel, way, summoned: { person, address, purpose } }: Queued) => ({
  ...{ id: randomUUID(), channel, way, person, address, purpose },
  ...{ begunAt: now, deadline: now },
});

async function store(tx: Tx, { config, publicUrl }: Beginning, bundle: Bundle): Promise<Begun> {
  const worst = worstOf(bundle);
  const { channel, way, summoned } = worst;
  const { address, code } = summoned;
  const isUrge = tx.directory.channels.has(channel);
  const { title, text } = wordBundle(bundle, tx.directory.wordsFor(channel));
  // On a platform, the page itself has the button.
  const mayBeAnswered = !isUrge && bundle.some(({ summoned }) => summoned.command);
  const link = mayBeAnswered && publicUrl ? newLink(publicUrl) : undefined;
  const replyCode = mayBeAnswered && way === "sms" ? await newReplyCode(tx, { channel, address }) : undefined;
  const deadline = later(tx.now, 2 * config.delivery.timeout + SLACK_MS);
  const row = { ...attemptAt(tx, worst), title, deadline, followAt: deadline, linkHash: link?.hash, replyCode };
  const attempt = theRow(
    await tx
      .insert(attempts)
      .values({ ...row, state: "begun" })
      .returning(),
  );
  await tx.update(outbox).set({ state: "unknown", attemptId: attempt.id, attempts: 1 }).where(isAmong(bundle));
  const summons: Summons = {
    ...{ id: attempt.id, way, address, severity: severityOf(worst), text, code },
    title: code ? `${code} ${title}` : title,
    language: tx.directory.languageOf(channel),
    pageRef: isUrge ? await latestPageIn(tx, directChatOf(worst), worst.sessionId) : undefined,
    acknowledge: mayBeAnswered ? { url: link?.url, reply: replyCode ?? "1" } : undefined,
  };
  return { attempt, summons };
}
