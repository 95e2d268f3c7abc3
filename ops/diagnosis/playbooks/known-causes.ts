import type { Checked, PlannedCall } from "../../../core/checks/batches.ts";
import { callSignature } from "../../../core/tools/tool.ts";
import type { Condition, Playbook } from "./load.ts";
import { type Facts, fillIn } from "./template.ts";

export const STANDINGS = ["doubted", "trial", "proven"] as const;

export type Standing = (typeof STANDINGS)[number];

/** A playbook's `[cause]`, filled in for one alert. */
export interface KnownCause extends NonNullable<Playbook["cause"]> {
  playbook: string;
  digest: string;
  tests: (PlannedCall & { shows: Condition })[];
  standing?: Standing;
}

/** Nothing when the alert lacks a fact that one of its tests needs. */
export function knownCauseOf({ name, digest, cause, checks }: Playbook, facts: Facts): KnownCause[] {
  if (!cause) return [];
  const filled = <Call extends PlannedCall>(call: Call) => {
    const { args, unsafe } = fillIn(call.args, facts) ?? {};
    return args && !unsafe ? { ...call, args } : undefined;
  };
  const tests = checks.flatMap(({ shows, ...check }) => (shows ? [filled({ ...check, shows })] : []));
  if (!tests.every((test) => test !== undefined)) return [];
  return [{ ...cause, playbook: name, digest, tests, remedy: cause.remedy && filled(cause.remedy) }];
}

/** A check is made once for each source and worker label, and with defaults added. */
export const callsOf = ({ tool, args }: PlannedCall, made: Checked[]): Checked[] =>
  made.filter(
    (call) =>
      (call.tool === tool || call.tool.startsWith(`${tool}_`)) &&
      callSignature(tool, call.args) === callSignature(tool, { ...call.args, ...args }),
  );
