import { claimOf } from "./grade.ts";
import type { Marked, Result } from "./play.ts";

const RIGHT_SHARE = 11 / 12;
const WITHIN_SECONDS = 5;

const isPrompt = ({ seconds }: Marked) => seconds !== undefined && seconds <= WITHIN_SECONDS;

export const row = (name: string, verdict: string, truth: string, found = "", seconds = "") =>
  `${name.padEnd(22)}${verdict.padEnd(9)}${truth.padEnd(26)}${found.padEnd(26)}${seconds}`.trimEnd();

export const quoted = ({ message }: Pick<Marked, "message">) =>
  (message?.text ?? "No findings arrived.").replace(/^/gm, "    | ");

export function describe(name: string, { truth, decoys, playbook, model }: Result): string {
  const claim = playbook.message && claimOf(playbook.message);
  const verdict = playbook.isRight ? (isPrompt(playbook) ? "right" : "LATE") : "MISS";
  const found = `${claim?.culprit ?? "-"} ${claim?.kind ?? ""}`;
  const lines = [
    row(name, verdict, truth ? `${truth.culprit} ${truth.kind}` : "no cause", found, playbook.seconds?.toFixed(1)),
  ];
  if (!playbook.isRight) lines.push(`    The decoys were ${decoys}.`, quoted(playbook));
  if (model) lines.push(row("  the model", model.isRight ? "right" : "MISS", "", "", model.seconds?.toFixed(1)));
  if (model && !model.isRight) lines.push(quoted(model));
  return lines.join("\n");
}

/** `played` counts the scenarios in which the lab went wrong too, so they can never help to reach the target. */
export function tally(results: Result[], played: number): { summary: string; isOnTarget: boolean } {
  const needed = Math.ceil(played * RIGHT_SHARE);
  const right = results.filter(({ playbook }) => playbook.isRight);
  const prompt = right.filter(({ playbook }) => isPrompt(playbook)).length;
  const lines = [
    `${right.length} of ${played} right, ${prompt} of them within ${WITHIN_SECONDS} s. Target: ${needed}.`,
  ];
  const models = results.flatMap(({ model }) => model ?? []);
  const modelRight = models.filter(({ isRight }) => isRight).length;
  if (models.length > 0) lines.push(`The model led with the right cause in ${modelRight} of ${played}.`);
  const isOnTarget = played > 0 && prompt >= needed && (models.length === 0 || modelRight >= needed);
  return { summary: lines.join("\n"), isOnTarget };
}
