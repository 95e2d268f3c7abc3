import { z } from "zod";
import { dateOrTime, pageSize, viewer } from "../../../core/http/routes.ts";
import { RESPONSE_GROUPINGS, responseTimes } from "../../../ops/incidents/reports/response-times.ts";
import type { Routes } from "../api.ts";

const times = z.object({ count: z.int(), medianSeconds: z.int().nullable(), p90Seconds: z.int().nullable() });
const figuresSchema = z
  .object({ incidents: z.int(), acknowledged: times, resolved: times })
  .meta({ id: "ResponseTimes" });

const schema = {
  summary: "Time to acknowledge and to resolve, for the incidents opened in a period",
  tags: ["Usage"],
  querystring: z.object({
    by: z.enum(RESPONSE_GROUPINGS).default("day"),
    from: dateOrTime.optional().describe("Default: 30 days ago"),
    to: dateOrTime.optional(),
    limit: pageSize,
  }),
  response: {
    200: z.object({
      from: z.date(),
      overall: figuresSchema,
      items: z
        .array(figuresSchema.extend({ key: z.string().nullable() }))
        .describe("The latest days, or the most incidents, first"),
    }),
  },
};

export const responseTimeRoutes: Routes = async (server, { runtime: { db, clock } }) => {
  server.get("/api/response-times", { config: viewer, schema }, ({ query }) => responseTimes(db, clock.now(), query));
};
