import { chatsOf } from "../../core/approvals/approvals.ts";
import { literal } from "../../core/chat/markdown.ts";
import { handBack } from "../../core/errands/errands.ts";
import { post, replyingTo } from "../../core/outbox/post.ts";
import type { Tx } from "../../core/runtime/runtime.ts";
import { audienceOf, headed } from "../../core/sessions/audience.ts";
import type { MessageInput, TaskInput } from "../../core/sessions/input.ts";
import { enqueue, sessionById } from "../../core/sessions/sessions.ts";
import { inLanguage, type Translate, type Worded } from "../../core/util/language.ts";
import { withCitationsChecked } from "../evidence/citations.ts";
import { choiceButtons, rememberQuestion } from "../steering/questions.ts";
import { dismissTeam, takeReport } from "../teams/progress.ts";
import { isDelegated } from "../teams/tasks.ts";
import { UNANSWERED } from "../triage/feature.ts";
import type { Claim } from "../worker/claim.ts";
import type { Conclusion } from "./conclusion.ts";
import { keepResult } from "./result.ts";

export async function deliver(tx: Tx, claim: Claim, input: MessageInput | TaskInput, reached: Conclusion) {
  await dismissTeam(tx, claim.entry.runId);
  if (reached === UNANSWERED) return;
  const conclusion = await withCitationsChecked(tx, claim.session, reached);
  await keepResult(tx, claim, input, conclusion);
  if (input.kind === "message") return answer(tx, claim, input, conclusion);
  if (!input.errand) return report(tx, input, conclusion);
  const { reason: ending, text, details, whyNoWords, couldNotLook } = conclusion;
  if (isDelegated(input)) return takeReport(tx, claim, ending, text(inLanguage("en")));
  await handBack(tx, claim.entry.runId, input.errand, {
    ...{ sessionId: claim.session.id, ending, text: inBoth(text), couldNotLook },
    ...{ words: details?.words, whyNoWords: whyNoWords && inBoth(whyNoWords) },
  });
}

const inBoth = (say: Worded<string>) => ({ en: say(inLanguage("en")), zh: say(inLanguage("zh")) });

async function answer(
  tx: Tx,
  claim: Claim,
  { origin, actor, agent }: MessageInput,
  { text, reason, question }: Conclusion,
) {
  const { session, entry } = claim;
  const choosing = question?.choices.length ? question : undefined;
  if (choosing) await rememberQuestion(tx, claim, agent, choosing);
  const message = (t: Translate) => ({ text: text(t), card: choosing && choiceButtons(claim, choosing, t) });
  const say = headed(session, (t) => ({ ...message(t), ending: reason }));
  const asker = literal(actor.name);
  await post(
    tx,
    { to: [replyingTo(origin)], kind: "answer", say, sessionId: session.id, slot: entry.runId },
    {
      to: await audienceOf(tx, session, origin),
      kind: "relay",
      say: headed(session, message, (t) => t(`Answer to ${asker}`, `回复 ${asker}`)),
      sessionId: session.id,
    },
  );
}

async function report(tx: Tx, { reportTo, reportAs, origin, follows }: TaskInput, { text }: Conclusion) {
  const session = await sessionById(tx, reportTo);
  await enqueue(tx, session.id, {
    kind: "note",
    text: `Posted to the chat as ${reportAs}:\n${text(inLanguage("en"))}`,
  });
  const byline: Worded<string> = (t) => (reportAs === "findings" ? t("Findings", "排查结果") : t("Report", "报告"));
  await post(tx, {
    to: await chatsOf(tx, session.id, origin),
    kind: reportAs,
    // What follows a change that somebody asked for is only the rest of their answer.
    say: headed(session, text, follows && !session.incident ? undefined : byline),
    sessionId: session.id,
  });
}
