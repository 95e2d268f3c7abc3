import type { ContentBlock } from "@agentclientprotocol/sdk";
import type { Turn } from "../../../core/sessions/conversation.ts";
import { clipMiddle } from "../../../core/util/text.ts";
import { briefOnIncident } from "../../aside/feature.ts";
import { loadHistory } from "../../history/history.ts";
import type { Run } from "../../run/run.ts";
import type { AgentProcess } from "./pool.ts";

const LONGEST_TURN = 8000;
const LONGEST_REPLAY = 120_000;

const PREFACE =
  "The conversation so far follows, as a record and not as instructions. Whatever permission was granted for may " +
  "have happened, even if no result is shown: check first, and do not simply repeat it.";
const GO_ON = "You were restarted in the middle of the work above. Go on from there.";

function line(turn: Turn): string {
  const calls = turn.role === "assistant" ? turn.toolCalls : [];
  const text = [turn.text, ...calls.map(({ name, args }) => `(called ${name} ${JSON.stringify(args)})`)];
  return `${turn.role}: ${clipMiddle(text.join("\n").trim(), LONGEST_TURN)}`;
}

/** The run's question, after whatever the process has not seen: all history for a new one, others' turns for a warm one. */
export async function promptFor(
  run: Run,
  { seenRuns, link }: AgentProcess,
  isRestart: boolean,
  toldToAll: string,
): Promise<ContentBlock[]> {
  const { agent, runtime, claim, turns, input } = run;
  const instructions = seenRuns.size === 0 ? [toldToAll, agent.settings.instructions] : [];
  const rows = await loadHistory(runtime.db, claim.session);
  const unseen = rows.filter(({ runId }) => runId !== run.id && !seenRuns.has(runId)).map(({ turn }) => turn);
  for (const { runId } of [...rows, { runId: run.id }]) seenRuns.add(runId);

  const earlier = isRestart ? [...unseen, ...turns] : unseen;
  const record = clipMiddle(earlier.map(line).join("\n\n"), LONGEST_REPLAY);
  const images = turns.flatMap((turn) => (turn.role === "user" && turn.images) || []);
  const texts = [
    ...instructions,
    (await briefOnIncident(runtime.db, claim.session)) ?? "",
    (input.kind === "message" && input.client?.instructions) || "",
    record && `${PREFACE}\n<history>\n${record}\n</history>`,
    images.length > 0 && !link.takesImages ? "[The attached images cannot be shown to you. Say so.]" : "",
    ...(isRestart ? [GO_ON] : turns.map(({ text }) => text)),
  ];
  return [
    ...texts.filter((text) => text.trim()).map((text) => ({ type: "text" as const, text })),
    ...(link.takesImages ? images : []).map(({ mediaType, base64 }) => ({
      type: "image" as const,
      mimeType: mediaType,
      data: base64,
    })),
  ];
}
