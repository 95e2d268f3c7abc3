import type { Turn } from "../../core/sessions/conversation.ts";
import { callSignature } from "../../core/tools/tool.ts";

const CYCLE_LENGTHS = [2, 3, 4];

/** Whether the latest steps all make one same call, or go round a short cycle, `times` over. */
export function isRepeating(turns: Turn[], times: number): boolean {
  const steps = turns
    .slice(turns.findLastIndex(({ role }) => role === "user") + 1)
    .flatMap((turn) =>
      turn.role === "assistant"
        ? [turn.toolCalls.map(({ name, args, malformed }) => callSignature(name, args) + (malformed ?? "")).sort()]
        : [],
    );
  if (steps.length < times) return false;
  const latest = steps.slice(-times);
  if (latest[0]?.some((call) => latest.every((step) => step.includes(call)))) return true;
  return CYCLE_LENGTHS.some((length) => {
    const laps = steps.slice(-length * times).map(String);
    return laps.length === length * times && laps.every((step, at) => step === laps[at % length]);
  });
}
