import { z } from "zod";
import { DAY_MS, parseDuration } from "../util/clock.ts";

const FOREVER = "forever";
const RULE = `must be "${FOREVER}" or a duration of at least a day, such as "90d"`;

/** Read as milliseconds, or as infinity. The floor keeps "6m", meant as months, from emptying the database. */
const period = z.string(RULE).transform((written, context) => {
  const ms = written.toLowerCase() === FOREVER ? Number.POSITIVE_INFINITY : (parseDuration(written) ?? 0);
  if (ms < DAY_MS) context.addIssue(RULE);
  return ms;
});

const keeps = (what: string, byDefault = FOREVER) =>
  period.prefault(byDefault).describe(`How long ${what} are kept: a duration, or "${FOREVER}"`);

/** By default only raw intake and copies expire. */
export const retentionSchema = z.strictObject({
  intake: keeps("alert requests and the ids of received messages", "30d"),
  conversations: keeps("messages, runs, files and approvals"),
  mirror_files: keeps("the mirror's daily files", "90d"),
  incidents: keeps("ended incidents, their conversations, silences and changes"),
  reports: keeps("reports"),
  usage: keeps("the records of model calls"),
  audit: keeps("audit entries"),
});

export type Retention = z.output<typeof retentionSchema>;
