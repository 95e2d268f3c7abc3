import { describeError } from "../util/errors.ts";

/** `unchecked` is not `ok`: some channels cannot be tried without posting. */
export interface ProbeResult {
  result: "ok" | "failed" | "unchecked";
  detail: string;
}

export type Finding = ProbeResult & { subject: string };

/** `probe` says what it found, or throws. `remedy` follows an error that does not carry its own. */
export async function examine(
  subject: string,
  probe: () => Promise<string | ProbeResult>,
  remedy = "",
): Promise<Finding> {
  try {
    const found = await probe();
    return { subject, ...(typeof found === "string" ? { result: "ok", detail: found } : found) };
  } catch (error) {
    return { subject, result: "failed", detail: `${describeError(error)}\n${remedy}`.trim() };
  }
}
