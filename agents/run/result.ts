import { API_CHANNEL, type Origin } from "../../core/chat/address.ts";
import { withPlainSlashes } from "../../core/chat/command-marks.ts";
import { runResults } from "../../core/results/tables.ts";
import type { Tx } from "../../core/runtime/runtime.ts";
import type { MessageInput, TaskInput } from "../../core/sessions/input.ts";
import { inLanguage } from "../../core/util/language.ts";
import type { Claim } from "../worker/claim.ts";
import type { Conclusion } from "./conclusion.ts";

type Work = (MessageInput | TaskInput) & { resumes?: string };

/** The approval whose decision the run takes up. API clients follow such a run under the approval's id. */
const approvalBehind = (input: Work) => input.resumes ?? (input.kind === "task" ? input.follows : undefined);

const isFromApi = (input: Work) => input.kind === "message" && input.origin.channel === API_CHANNEL;

/** Where the run's progress is wanted. */
export function watchedFrom(input: Work): Origin | undefined {
  const ref = approvalBehind(input);
  if (ref && (input.kind === "task" || isFromApi(input))) return { channel: API_CHANNEL, chat: "", ref };
  return input.kind === "message" && input.live ? input.origin : undefined;
}

export async function keepResult(tx: Tx, { entry }: Claim, input: Work, conclusion: Conclusion): Promise<void> {
  if (!isFromApi(input) && !approvalBehind(input)) return;
  const { reason: ending, text, details = {} } = conclusion;
  const said = tx.redact({ text: withPlainSlashes(text(inLanguage("en"))), details });
  await tx.insert(runResults).values({ runId: entry.runId, ending, ...said, endedAt: tx.now });
  tx.publish({ type: "outbox", channel: API_CHANNEL, chat: "", sessionId: entry.sessionId });
}
