import { openRequestsOf, showRequest } from "../../../core/approvals/approvals.ts";
import { inlineCode, literal } from "../../../core/chat/markdown.ts";
import { theRow } from "../../../core/db/rows.ts";
import { post, type Saying, word } from "../../../core/outbox/post.ts";
import type { Tx } from "../../../core/runtime/runtime.ts";
import { shareSession } from "../../../core/sessions/audience.ts";
import { enqueue } from "../../../core/sessions/sessions.ts";
import { formatTime, HOUR_MS, later, MINUTE_MS, SECOND_MS } from "../../../core/util/clock.ts";
import { english, type Worded } from "../../../core/util/language.ts";
import { clip, paragraphs } from "../../../core/util/text.ts";
import type { Reporter } from "../../reports/reporter.ts";
import type { Summary } from "../../reports/request.ts";
import { noModelNotice } from "../../reports/words.ts";
import { lastRunIn, withDeliveries } from "../history.ts";
import { countFailure, tellOwner } from "../owner.ts";
import { updateSchedule } from "../store.ts";
import type { Run } from "../tables.ts";
import { inEachLanguage, mustDeliver, saysNothing } from "./brief.ts";
import { type Held, updateRun } from "./step.ts";

const LOOK_AGAIN_MS = 5 * SECOND_MS;
const DELIVERY_PATIENCE_MS = 10 * MINUTE_MS;
/** Under a day, so that a daily report that is lost each day is told of each day. */
const WARN_EVERY_MS = 20 * HOUR_MS;

const unescaped = (markdown: string): string => markdown.replace(/\\(\W|_)/g, "$1");

export async function publish(tx: Tx, reporter: Reporter, held: Held): Promise<void> {
  const { answer, findings } = held.run;
  const { definition } = held.schedule;
  if (answer?.ending === "answered") {
    // A model that could not look cannot vouch for a quiet day.
    const isQuiet = !answer.couldNotLook && (saysNothing(answer) || (await isRepeat(tx, held)));
    const hasProposed = (await openRequestsOf(tx, held.request.sessionId)).length > 0;
    if (isQuiet && !hasProposed && !mustDeliver(definition, findings)) return keepQuiet(tx, held);
    return report(tx, reporter, held, inEachLanguage(answer));
  }
  if (!answer && !mustDeliver(definition, findings)) return keepQuiet(tx, held);
  if (answer && !findings) return fail(tx, held, (t) => t(answer.text.en, answer.text.zh));
  await report(tx, reporter, held, whatIsLeftOf(answer));
}

/** An agent that met a limit midway has still summed up. */
function whatIsLeftOf(answer: Run["answer"]): Summary {
  if (!answer || answer.ending === "no_model") return { missing: { en: "none is configured", zh: "尚未配置" } };
  return answer.whyNoWords ? { missing: answer.whyNoWords } : inEachLanguage(answer);
}

/** A model that forgets to keep quiet, and repeats itself word for word, has found no change. */
async function isRepeat(tx: Tx, { run, schedule }: Held): Promise<boolean> {
  if (schedule.definition.deliverWhen !== "changed" || !run.answer?.words) return false;
  const last = (await lastRunIn(tx, schedule, ["succeeded"]))?.answer;
  return last?.words === run.answer.words && !last.couldNotLook;
}

async function keepQuiet(tx: Tx, held: Held): Promise<void> {
  await updateSchedule(tx, held.schedule, { failures: 0 });
  await end(tx, held, { state: "quiet", output: held.run.findings?.brief });
}

/** `busy` is for an agent that has been told to stop, and has yet to. */
export async function report(tx: Tx, reporter: Reporter, held: Held, summary: Summary, busy = false): Promise<void> {
  const say = await reporter.publish(tx, held.request, summary);
  const [said, error] =
    "missing" in summary ? [undefined, noModelNotice(summary.missing, english)] : [summary.en, undefined];
  const output = paragraphs(said, held.run.findings?.brief);
  await updateSchedule(tx, held.schedule, { failures: 0 });
  await send(tx, held, say, { state: "succeeded", output, error, busy });
}

/** Its readers are told, so that silence always means a quiet day. `why` is Markdown. */
export async function fail(tx: Tx, held: Held, why: Worded<string>, change: Partial<Run> = {}): Promise<void> {
  const { run, schedule, request } = held;
  const [name, due] = [literal(schedule.name), formatTime(run.dueAt, request.timezone)];
  const error = clip(tx.redact(unescaped(why(english))), 2000);
  const say: Saying = (t) =>
    `${t(`⚠️ **${name}**, due ${due}, did not finish.`, `⚠️ **${name}**（${due}）未能完成。`)}\n\n${why(t)}`;
  await send(tx, held, say, { state: "failed", error, ...change });
  await countFailure(tx, schedule, error);
}

async function send(tx: Tx, held: Held, say: Saying, change: Partial<Run>): Promise<void> {
  const { id, sessionId } = held.request;
  const to = await tx.directory.resolve(tx, held.schedule.definition.deliverTo, tx.now);
  await post(tx, { to, kind: "report", say, sessionId, slot: id, tag: id });
  // A quote of the report, or an answer in its thread, now continues where the report was made.
  const readers = to.map((place) => ({ ...place, under: id }));
  await shareSession(tx, sessionId, readers);
  // The run had no chats yet when it made them.
  for (const proposal of await openRequestsOf(tx, sessionId)) await showRequest(tx, proposal, to);
  const { card, text } = word(say, english);
  const known = [card?.title, text, held.run.findings && `The findings behind it:\n${held.run.findings.brief}`];
  const note = ["This report was posted. What follows are people's replies to it.", ...known].filter(Boolean);
  await enqueue(tx, sessionId, { kind: "note", text: note.join("\n\n") });
  await end(tx, held, { ...change, reviewAt: later(tx.now, LOOK_AGAIN_MS) });
}

async function end(tx: Tx, held: Held, change: Partial<Run>): Promise<void> {
  await updateRun(tx, held, { busy: false, reviewAt: null, ...change, endedAt: tx.now });
  const event = { type: "record.changed", kind: "schedule", id: held.schedule.id } as const;
  tx.record(held.request.sessionId, { ...event, change: `run.${change.state}` });
}

/** The outbox does the retrying. This only makes sure that somebody knows when a report has not arrived. */
export async function watchDelivery(tx: Tx, held: Held): Promise<void> {
  const { run, schedule } = held;
  const { delivery, deliveries } = theRow(await withDeliveries(tx, [run]));
  if (delivery === "pending" && later(run.endedAt ?? tx.now, DELIVERY_PATIENCE_MS) > tx.now)
    return updateRun(tx, held, { reviewAt: later(tx.now, LOOK_AGAIN_MS) });
  await updateRun(tx, held, { reviewAt: null });
  tx.record(undefined, { type: "record.changed", kind: "schedule", id: schedule.id, change: `delivery.${delivery}` });
  if (delivery === "sent" || (schedule.warnedAt && later(schedule.warnedAt, WARN_EVERY_MS) > tx.now)) return;

  await updateSchedule(tx, schedule, { warnedAt: tx.now });
  const [name, due] = [literal(schedule.name), formatTime(run.dueAt, held.request.timezone)];
  await tellOwner(tx, schedule, (t) => {
    const lost = deliveries
      .filter(({ state }) => state !== "sent")
      .map(({ to, state, error }) => {
        const retrying = state === "pending" ? t(" (still trying)", "（仍在重试）") : "";
        return `- ${inlineCode(to)}${retrying} ${literal(clip(error ?? "", 300))}`;
      });
    return [
      t(`⚠️ The report of **${name}**, due ${due}, has not been delivered.`, `⚠️ **${name}**（${due}）的报告未能送达。`),
      lost.join("\n") || t("None of its targets names a chat any more.", "它的目标都已不再对应任何聊天。"),
    ].join("\n\n");
  });
}
