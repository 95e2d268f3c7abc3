import { approvalsWithIds, stateOfApproval } from "../../../agents/guard/decisions.ts";
import { runsWithTeam } from "../../../agents/teams/budget.ts";
import { spentOnRuns } from "../../../agents/usage/spent.ts";
import { requestCard } from "../../../core/approvals/cards.ts";
import { codeBlock } from "../../../core/chat/markdown.ts";
import { hasRole } from "../../../core/chat/roles.ts";
import type { Runtime } from "../../../core/runtime/runtime.ts";
import { describeOutcome } from "../../../core/tools/tool.ts";
import { inLanguage } from "../../../core/util/language.ts";
import { clipMiddle } from "../../../core/util/text.ts";
import { type Ended, followRun, type RunEvent } from "../../../gateway/api/follow.ts";
import { asMarkdown } from "../../../gateway/api/reply.ts";
import { type ApiRun, findRun } from "../../../gateway/api/runs.ts";
import type { ApiIntake } from "../../../gateway/api/said.ts";
import { type Question, startRun } from "../../../gateway/api/start.ts";
import { stopRun } from "../../../gateway/api/stop.ts";
import { decidedBy, stillOpen } from "../../turn/calls.ts";
import { Transcript } from "../../turn/transcript.ts";
import { failureOf } from "./failure.ts";
import { unsupported } from "./parameters.ts";

const LONGEST_OUTCOME = 3000;

export interface OpenAiReception extends ApiIntake {
  /** Such a hook may send an answer back. */
  hasStopHooks: boolean;
}

export interface Answer {
  text: string;
  /** Calls to the client's own tools. */
  calls: { id: string; name: string; arguments: string }[];
  isCutOff: boolean;
  /** Of every model call that went into it. */
  used: { inputTokens: number; cachedTokens: number; outputTokens: number };
}

interface Watcher {
  /** Aborts when the client leaves, which stops the run unless `keepsRunning`. */
  signal: AbortSignal;
  keepsRunning?: boolean;
  /** Absent when the answer is wanted whole. */
  onText?: (delta: string) => void;
  onEvent: (event: RunEvent) => void;
}

/** A message that has been taken in. Call `answer` with no `await` between, to hear its first words. */
export interface Asked {
  run: ApiRun;
  /** Throws a `Failure` for a run that gave none. */
  answer(watcher: Watcher): Promise<Answer>;
}

export async function ask({ runtime, gateway, hasStopHooks }: OpenAiReception, question: Question): Promise<Asked> {
  const { actor, client } = question;
  const decides = await pendingRequestIn(runtime, question);
  if (decides && client?.answerSchema) {
    throw unsupported("response_format (text.format)", "a decision is answered in words. Send it without one.");
  }
  const run = await startRun(runtime, gateway, question);
  // What has been streamed cannot be taken back, so an answer that may yet be sent back waits until it has passed.
  const isReviewed = client?.answerSchema || client?.mustCall || hasStopHooks;

  async function answer({ signal, keepsRunning, onText, onEvent }: Watcher): Promise<Answer> {
    const showsDrafts = Boolean(onText) && !isReviewed;
    const transcript = new Transcript(onText, showsDrafts);
    const note = (text: string) => client?.answerSchema || transcript.add(text);
    function hear(event: RunEvent): void {
      transcript.hear(event);
      if (event.kind === "outcome") {
        note(codeBlock(clipMiddle(describeOutcome(event.outcome), LONGEST_OUTCOME)));
        transcript.showsDrafts = showsDrafts;
      }
      const isHeld = event.kind === "approval" && event.approval.holdsRun && event.approval.state === "pending";
      if (isHeld && onText) note(stillOpen(event.approval));
      if (event.kind !== "text") onEvent(event);
    }
    const follow = (followed: ApiRun) =>
      followRun(runtime, followed, { signal, onEvent: hear }).catch(async (error) => {
        if (signal.aborted && !keepsRunning) await stopRun(runtime, followed, actor);
        throw error;
      });

    let ended = await follow(run);
    if (decides && (await stateOfApproval(runtime.db, decides)) !== "pending") {
      note(ended.reply.text);
      // The outcome is read from the database, so the agent's words about it may get here first.
      transcript.pause();
      ended = await follow(await findRun(runtime.db, actor, decides));
    }
    const runIds = ended.entry ? await runsWithTeam(runtime.db, ended.entry.runId) : [];
    const used = await spentOnRuns(runtime.db, runIds);
    const { ending, details: { words, calls = [], cutOff } = {} } = ended.result ?? {};
    const failure = failureOf(ended, used.calls, Boolean(client?.answerSchema));
    if (failure) throw failure;

    const isBare = calls.length > 0 || client?.answerSchema;
    if (ended.result) transcript.conclude(isBare ? (words ?? "") : ended.result.text);
    else if (transcript.text === "") transcript.add(ended.reply.text);
    for (const card of await requestsIn(runtime, ended)) note(card);
    return {
      text: transcript.text,
      calls: calls.map(({ id, name, args, malformed }) => ({ id, name, arguments: malformed ?? JSON.stringify(args) })),
      isCutOff: cutOff || ending === "limit",
      used,
    };
  }
  return { run, answer };
}

/** The approval that the message is about to decide. Its id is all that ties a stateless message to it. */
async function pendingRequestIn(runtime: Runtime, { text, actor, client }: Question): Promise<string | undefined> {
  const id = decidedBy(text);
  if (!id || client?.toolFree || !hasRole(actor.role, "operator")) return undefined;
  return (await stateOfApproval(runtime.db, id)) === "pending" ? id : undefined;
}

/** The cards that a chat would have been shown. */
async function requestsIn(runtime: Runtime, { facts }: Ended): Promise<string[]> {
  const ids = [...facts.values()].flatMap((fact) =>
    fact.kind === "approval" && fact.approval.state === "pending" ? fact.approval.id : [],
  );
  const pending = ids.length > 0 ? await approvalsWithIds(runtime.db, ids) : [];
  return pending.map((approval) => asMarkdown(requestCard(approval, runtime.clock.now())(inLanguage("en"))));
}
