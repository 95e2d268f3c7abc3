import { describeError } from "../../core/errors.ts";
import type { Check } from "../../gateway/connections/check.ts";

export type Finding = Check & { subject: string };

/** `probe` says what it found, or throws. `remedy` follows an error that does not carry its own. */
export async function examine(subject: string, probe: () => Promise<string | Check>, remedy = ""): Promise<Finding> {
  try {
    const found = await probe();
    return { subject, ...(typeof found === "string" ? { result: "ok", detail: found } : found) };
  } catch (error) {
    return { subject, result: "failed", detail: `${describeError(error)}\n${remedy}`.trim() };
  }
}
