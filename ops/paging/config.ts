import { z } from "zod";
import { type ConfigOf, duration, tablesOf } from "../../core/config/fields.ts";
import type { Rotas } from "../oncall/config.ts";

const escalationSchema = z.strictObject({
  notify: z
    .array(z.string().regex(/^(oncall|person):./, "must be oncall:ROTA or person:NAME"))
    .min(1, "must name at least one rota or person")
    .describe("Whom to page, in order; the other people of these rotas follow"),
  step: duration.prefault("5m").describe("How long to wait for an acknowledgement after each mention or message"),
});

export const pagingSections = { escalations: tablesOf(escalationSchema) };

export type Policy = z.output<typeof escalationSchema>;

export type PagingConfig = ConfigOf<typeof pagingSections> & { rotas: Rotas };
