import { z } from "zod";
import type { Way } from "../../core/chat/ways.ts";
import { type ConfigOf, duration } from "../../core/config/fields.ts";
import { MINUTE_MS } from "../../core/util/clock.ts";
import type { OutboxConfig } from "../outbox/config.ts";

const limits = (what: string, perHour: number, perDay: number) =>
  z
    .strictObject({
      per_hour: z.int().positive().default(perHour).describe(`The most ${what} to one person in any hour`),
      per_day: z.int().positive().default(perDay).describe(`The most ${what} to one person in any 24 hours`),
      bundle_for: duration
        .refine((ms) => ms <= 10 * MINUTE_MS, 'must be at most "10m", since pages wait for that long')
        .prefault("1m")
        .describe("Pages that come this soon after one wait until then, and go as one"),
    })
    .prefault({});

export const summonsSections = { calls: limits("calls", 20, 100), sms: limits("SMS", 30, 150) };

export type SummonsConfig = ConfigOf<typeof summonsSections> & OutboxConfig;

export type Limits = SummonsConfig["calls"];

/** Pushes and mails cost nothing, so they are neither bundled nor capped. */
export const limitsOf = ({ calls, sms }: SummonsConfig, way: Way): Limits | undefined =>
  way === "call" ? calls : way === "sms" ? sms : undefined;
