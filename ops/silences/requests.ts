import { z } from "zod";
import { later, parseDuration } from "../../core/clock.ts";
import type { Tx } from "../../core/runtime.ts";
import { cleanText } from "../../core/text.ts";
import { matcherSchema } from "../alerts/matchers.ts";
import type { OpsConfig } from "../config.ts";
import type { Doer } from "../incidents/actions.ts";
import { timeWithOffset } from "./config.ts";
import { type Outcome, planWindow } from "./silences.ts";

// What the API and the tools take. These check without converting, so that checked arguments can be checked again.

export const rowNumber = z
  .int()
  .min(1)
  .max(2 ** 31 - 1);

export const silenceRequest = z.strictObject({
  duration: z
    .string()
    .refine((written) => Boolean(parseDuration(written)), 'must be a duration above zero, such as "30m" or "2h"')
    .optional()
    .describe('Such as "2h". Default: the configured one'),
  reason: z.string().max(1000).optional(),
});

const writtenMatcher = z
  .string()
  .max(1000)
  .refine(
    (written) => written === cleanText(written) && matcherSchema.safeParse(written).success,
    'must be a matcher such as env="prod" or team=~"pay.*"',
  );

export const windowRequest = silenceRequest
  .extend({
    matchers: z.array(writtenMatcher).max(50).describe('All must fit, such as env="prod" or team=~"pay.*"'),
    startsAt: timeWithOffset.optional().describe("Default: now"),
    endsAt: timeWithOffset.optional().describe("In place of a duration"),
  })
  .refine(({ duration, endsAt }) => !(duration && endsAt), "give either duration or endsAt");

export const termsOf = ({ duration = "", reason = "" }: z.output<typeof silenceRequest>) => ({
  durationMs: parseDuration(duration),
  reason,
});

export function requestWindow(
  tx: Tx,
  config: OpsConfig,
  doer: Doer,
  request: z.output<typeof windowRequest>,
): Promise<Outcome> {
  const { durationMs = config.silences.default_duration, reason } = termsOf(request);
  const startsAt = new Date(request.startsAt ?? tx.now);
  const endsAt = new Date(request.endsAt ?? later(startsAt, durationMs));
  return planWindow(tx, config, doer, {
    matchers: z.array(matcherSchema).parse(request.matchers),
    startsAt,
    endsAt,
    reason,
  });
}
