import { and, desc, eq, sql } from "drizzle-orm";
import { z } from "zod";
import { dateOrTime, pageSize, routesAbout, type Server } from "../../core/http/routes.ts";
import { spendSchema } from "../../core/http/schemas.ts";
import type { Runtime } from "../../core/runtime/runtime.ts";
import type { Roster } from "../roster/roster.ts";
import type { DailyBudgets } from "./cost-command.ts";
import { GROUPINGS, usageBy, usageInAll } from "./report.ts";
import { dayOf } from "./spent.ts";
import { dailyUsage } from "./tables.ts";

const { forAdmins } = routesAbout("Usage");
const SPENDERS_SHOWN = 50;

const querystring = z.object({
  by: z.enum(GROUPINGS).default("person"),
  from: dateOrTime.optional().describe("Default: the start of today in UTC"),
  to: dateOrTime.optional(),
  limit: pageSize,
});

const usageSchema = spendSchema
  .extend({
    key: z.string(),
    meanMs: z.number().nullable().describe("How long a model call took"),
    p95Ms: z.number().nullable(),
  })
  .meta({ id: "Usage" });

export const budgetSchema = z
  .object({
    name: z.string(),
    tokens: z.number(),
    tokenLimit: z.number(),
    usd: z.number(),
    usdLimit: z.number(),
    estimated: z.boolean().describe("Some of what was spent is an estimate"),
  })
  .meta({ id: "Budget" });

const budgetsSchema = z.object({
  day: z.string().describe("In UTC"),
  all: budgetSchema,
  agents: z.array(budgetSchema),
  askers: z.array(budgetSchema).describe(`The ${SPENDERS_SHOWN} people, keys, schedules and so on that spent most`),
});

export async function budgetsToday({ db, clock }: Runtime, limits: DailyBudgets, { agents }: Roster) {
  const day = dayOf(clock.now());
  const spent = (prefix: string) =>
    db
      .select()
      .from(dailyUsage)
      .where(and(eq(dailyUsage.day, day), sql`starts_with(${dailyUsage.scope}, ${prefix})`))
      .orderBy(desc(dailyUsage.usd), desc(dailyUsage.tokens));
  const [[all], byAgent, byAsker] = [
    await spent("all"),
    await spent("agent:"),
    await spent("actor:").limit(SPENDERS_SHOWN),
  ];
  const budget = (name: string, used: typeof all, tokenLimit: number, usdLimit: number) => ({
    ...{ name, tokenLimit, usdLimit },
    tokens: used?.tokens ?? 0,
    usd: used?.usd ?? 0,
    estimated: used?.estimated ?? false,
  });
  return {
    day,
    all: budget("all", all, limits.daily_tokens, limits.daily_usd),
    agents: [...agents.values()].map(({ name, settings }) => {
      const used = byAgent.find(({ scope }) => scope === `agent:${name}`);
      return budget(name, used, settings.daily_tokens, settings.daily_usd);
    }),
    askers: byAsker.map((used) => {
      const name = used.scope.slice("actor:".length);
      const kind = name === "system:alert" ? "alert" : "person";
      return budget(name, used, limits[`${kind}_daily_tokens`], limits[`${kind}_daily_usd`]);
    }),
  };
}

export function usageRoutes(server: Server, runtime: Runtime, limits: DailyBudgets, roster: Roster): void {
  const { db, clock } = runtime;
  const report = z.object({
    by: z.enum(GROUPINGS),
    from: z.date(),
    to: z.date().optional(),
    overall: usageSchema.omit({ key: true }).describe("Every call of the period, however it is grouped"),
    items: z.array(usageSchema),
  });
  server.get(
    "/api/usage",
    forAdmins("Add up the model calls' tokens, cost and time", { querystring, response: { 200: report } }),
    async ({ query }) => {
      const from = query.from ?? new Date(dayOf(clock.now()));
      const asked = { ...query, from };
      const [overall, items] = await Promise.all([usageInAll(db, asked), usageBy(db, asked)]);
      return { ...asked, overall, items };
    },
  );

  server.get(
    "/api/budgets",
    forAdmins("Today's spending against each daily budget", { response: { 200: budgetsSchema } }),
    () => budgetsToday(runtime, limits, roster),
  );
}
