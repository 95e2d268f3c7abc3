import { z } from "zod";
import { type ConfigOf, duration, tablesOf } from "../../core/config/fields.ts";
import type { IncidentSettings } from "../incidents/config.ts";
import type { Rotas } from "../oncall/config.ts";
import { rulesSchema } from "./rules.ts";

const whom = z
  .array(z.string().regex(/^(oncall|person|team):./, "must be oncall:ROTA, person:NAME or team:NAME"))
  .min(1, "must name at least one rota, person or team");

const stepSchema = z.strictObject({
  notify: whom.describe("Whom to page, all at once"),
  wait: duration.optional().describe("How long until the next step; default: the policy's step"),
});

const escalationSchema = z
  .strictObject({
    notify: whom.optional().describe("Whom to page, one after another; the other people of these rotas follow"),
    steps: z.array(stepSchema).min(1, "must have at least one step").optional().describe("In place of notify"),
    step: duration.prefault("5m").describe("How long to wait for an acknowledgement before going on"),
    rounds: z.int().positive().optional().describe("How often to go through them all; default: until acknowledged"),
  })
  .refine(({ notify, steps }) => !notify !== !steps, "must have either notify or steps, and not both");

export const pagingSections = { escalations: tablesOf(escalationSchema), paging_rules: tablesOf(rulesSchema) };

export type Policy = z.output<typeof escalationSchema>;

export type PagingConfig = ConfigOf<typeof pagingSections> & IncidentSettings & { rotas: Rotas };

export const stepsOf = ({ steps, notify = [], step }: Policy): { notify: string[]; waitMs: number }[] =>
  steps?.map(({ notify, wait = step }) => ({ notify, waitMs: wait })) ??
  notify.map((target) => ({ notify: [target], waitMs: step }));

/** Such as "oncall:web → oncall:web/backup + person:carol". */
export const describePolicy = (policy: Policy): string =>
  stepsOf(policy)
    .map(({ notify }) => notify.join(" + "))
    .join(" → ");
