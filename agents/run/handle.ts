import { mayPass } from "../../core/db/unavailable.ts";
import type { MessageInput, TaskInput } from "../../core/sessions/input.ts";
import { enqueue } from "../../core/sessions/sessions.ts";
import { describeOutcome } from "../../core/tools/tool.ts";
import { describeError } from "../../core/util/errors.ts";
import type { Crew } from "../agents.ts";
import { acpOf, serveExternal } from "../extensions/external/serve.ts";
import { expandCommand } from "../extensions/plugins/expand.ts";
import { appendHistory, forgetHistory, setRunAside } from "../history/history.ts";
import { outOfTime } from "../limits/limits.ts";
import { ModelError } from "../models/model.ts";
import { signed } from "../roster/system-prompt.ts";
import { Parked } from "../teams/wait.ts";
import { needsNoAnswer, UNANSWERED } from "../triage/feature.ts";
import { type Claim, Interrupted, Stopped } from "../worker/claim.ts";
import { withAttachments } from "./attachments.ts";
import { type Conclusion, cancelled, failed, gaveUp, limited, withoutModel } from "./conclusion.ts";
import { deliver } from "./deliver.ts";
import { runLoop } from "./loop.ts";
import { Run, recordEnding } from "./run.ts";
import { ToolCalls } from "./tool-calls.ts";

/** Starts without progress after which an input is taken to be what kills its workers. */
const MOST_ATTEMPTS = 5;

const STOPPED = "[That request was stopped. Do not carry on with it unless you are asked again.]";

const LONGEST_TIMER_MS = 2 ** 31 - 1;

const HOST_CHECKS = ["host_cpu", "host_memory", "host_disk"].map((tool) => ({ tool, args: {} }));

/** Handles one input to its end. Whatever goes wrong with it, the session moves on and the asker is told. */
export async function handleInput(crew: Crew, claim: Claim): Promise<void> {
  const { runtime, agents } = crew;
  const { session, entry, steer } = claim;
  const { input, runId } = entry;
  if (steer?.taken) return claim.finish(async () => {});
  if (steer && steer.saidIn !== session.id)
    return claim.finish(async (tx) => void (await enqueue(tx, steer.saidIn, input)));
  await crew.plugins.catchUp();
  if (input.kind === "reset") return claim.finish((tx) => forgetHistory(tx, session.id));
  if (input.kind === "compact") return crew.context.compact(claim, input);
  if (input.kind === "note") {
    return claim.finish((tx) => appendHistory(tx, session.id, runId, [{ role: "user", text: input.text }]));
  }

  try {
    const agent = agents.get(input.agent);
    if (!agent) throw new Error(`this worker has no agent named ${input.agent}. Give all processes the same config.`);
    if (session.attempts > MOST_ATTEMPTS) {
      throw new Error(
        `its worker died ${MOST_ATTEMPTS} times while handling it. Try it again, or word it differently.`,
      );
    }
    const { reason } = await runToEnd(new Run(crew, claim, agent, input));
    runtime.log.info({ sessionId: session.id, runId, reason }, "Run ended");
  } catch (err) {
    if (err instanceof Parked) return;
    if (err instanceof Interrupted || mayPass(err)) throw err;
    runtime.log.error({ err, sessionId: session.id, runId }, "Gave up on an input");
    await giveUp(claim, input, describeError(err));
  }
}

/** Undoes the commit of an answer that was written without sight of a `/steer`. */
class Overtaken extends Error {}

async function runToEnd(run: Run): Promise<Conclusion> {
  const { claim, input, agent } = run;
  await run.load();
  const timer = setTimeout(() => run.endTime(), Math.min(agent.settings.max_run_time, LONGEST_TIMER_MS));
  try {
    for (let work = begin; ; work = runLoop) {
      const conclusion = await work(run).catch((error: unknown) => brokenOff(run, error));
      try {
        await run.finish(conclusion.reason, async (tx) => {
          // An external agent's turn cannot be added to, so a `/steer` waits and becomes its next message.
          if (claim.steered && conclusion.reason === "answered" && !acpOf(run)) throw new Overtaken();
          const isUnfinishedErrand = input.kind === "task" && input.errand && "isPause" in conclusion;
          if (!isUnfinishedErrand) await deliver(tx, claim, input, conclusion);
        });
        return conclusion;
      } catch (error) {
        if (!(error instanceof Overtaken)) throw error;
      }
    }
  } finally {
    clearTimeout(timer);
  }
}

async function begin(run: Run): Promise<Conclusion> {
  const acp = acpOf(run);
  if (acp) return serveExternal(run, acp, () => open(run, true));
  return (await open(run, run.agent.models.length > 0)) ?? runLoop(run);
}

/** Runs the input's checks and adds its question. Returns a conclusion if that is as far as the run can go. */
async function open(run: Run, canThink: boolean): Promise<Conclusion | undefined> {
  const { input, claim } = run;
  run.signal.throwIfAborted();
  // Without a model there is nothing to add to people's talk among themselves.
  if (!canThink && input.kind === "message" && input.unaddressed) return UNANSWERED;
  const wanted = input.kind === "task" ? input.checks : canThink ? [] : HOST_CHECKS;
  const offered = wanted.filter(({ tool }) => run.tools.some(({ name }) => name === tool));
  await new ToolCalls(run).check(offered.map(({ tool, args }) => ({ name: tool, args })));
  if (!canThink) return withoutModel(run);

  if (run.turns.length === 0) {
    const asked = expandCommand(run.crew.plugins.all, input.kind === "message" ? input.text : input.prompt);
    const verdict = await run.crew.hooks.beforeRun(run.caller, asked, run.earlier.length === 0);
    if ("blocked" in verdict) return failed(run, verdict.blocked);
    const text = [verdict.text, ...run.checks.map(({ outcome }) => describeOutcome(outcome))].join("\n\n");
    const attachments = input.kind === "message" ? input.attachments : [];
    run.add(await withAttachments(run, signed(text, input.actor, claim.entry.createdAt), attachments));
    if (await needsNoAnswer(run)) return UNANSWERED;
  }
  return undefined;
}

function brokenOff(run: Run, error: unknown): Conclusion {
  if (error instanceof Parked) throw error;
  if (run.claim.signal.reason instanceof Stopped) {
    // The question stays in the history, where it would read as still waiting to be carried out.
    if (run.turns.length > 0) run.add({ role: "user", text: STOPPED });
    return cancelled(run);
  }
  run.claim.signal.throwIfAborted();
  if (run.signal.aborted) return limited(run, outOfTime(run));
  if (error instanceof ModelError) return failed(run, error.message, error.partialText);
  throw error;
}

/** Stores none of the run's unsaved turns, since one of them may be what could not be stored. */
function giveUp(claim: Claim, input: MessageInput | TaskInput, why: string): Promise<void> {
  const { session, entry } = claim;
  return claim.finish(async (tx) => {
    await setRunAside(tx, session, entry.runId);
    await deliver(tx, claim, input, gaveUp(why));
    recordEnding(tx, claim, input, "failed");
  });
}
