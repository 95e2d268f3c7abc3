import { compilePattern } from "../../../core/util/pattern.ts";
import type { Labels } from "../../labels/subject.ts";
import type { FamilyOf } from "./family.ts";

/** A call that got no answer has no status, so clients write 0 or a word. A 4xx is the caller's mistake. */
const FAILED =
  /^(5\d\d|5xx|0+|E[A-Z]{4,}|ko|nok)$|error|fail|fault|time[d_ -]*out|refused|reject|unavailable|exception|deadline|dropped/i;
const GRPC_WORD = /^(Unknown|Deadline_?Exceeded|Unimplemented|Internal|Unavailable|Data_?Loss|Resource_?Exhausted)$/i;
const GRPC_NUMBER = /^(2|4|8|12|13|14|15)$/;

/** The labels that tell how a request ended, and their values for a failure. */
const FAILURES: Record<string, RegExp> = {
  ...Object.fromEntries(
    ["code", "status", "status_code", "response_code", "http_response_status_code", "http_status_code"].map((name) => [
      name,
      new RegExp(`${FAILED.source}|${GRPC_WORD.source}`, "i"),
    ]),
  ),
  result: FAILED,
  // Micrometer calls a 4xx a CLIENT_ERROR here, and a call with no answer so under `status`.
  outcome: new RegExp(`^(?!CLIENT_ERROR$).*(?:${FAILED.source})`, "i"),
  success: /^(false|0|no)$/i,
  failed: /^(true|1|yes)$/i,
  error: /^(?!(none|false|0|no|nil|null|ok)$)./i,
  error_type: /^(?!4\d\d$|none$)./i,
  rcode: /^(SERVFAIL|REFUSED)$/,
  grpc_code: GRPC_WORD,
  grpc_status: new RegExp(`${GRPC_WORD.source}|${GRPC_NUMBER.source}`, "i"),
  grpc_response_status: GRPC_NUMBER,
  rpc_grpc_status_code: GRPC_NUMBER,
};

export const OUTCOME_LABELS = Object.keys(FAILURES);

const NAMES_AN_OUTCOME = /(^|[_.])(code|status|result|outcome|classification|verdict|disposition|status_class)$/;

export const isOutcomeLabel = (name: string): boolean => Object.hasOwn(FAILURES, name) || NAMES_AN_OUTCOME.test(name);

/** Tells by its labels whether a series of that family counts failures. */
export function failureTest({ outcome = [], failed }: Pick<FamilyOf<"requests">, "outcome" | "failed">) {
  const own = failed ? { test: compilePattern(failed).fits } : undefined;
  const tests = [
    ...outcome.map((name) => [name, own ?? FAILURES[name.replaceAll(".", "_")] ?? FAILED] as const),
    ...Object.entries(FAILURES).flatMap(([name, bad]) =>
      own && outcome.length > 0 ? [] : [[name, own ?? bad] as const],
    ),
  ];
  return (labels: Labels): boolean => tests.some(([name, bad]) => bad.test(labels[name] ?? ""));
}
