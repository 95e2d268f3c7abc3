import { z } from "zod";
import { byUuid, listOf, page, paging, routesAbout, type Server } from "../../core/http/routes.ts";
import type { Runtime } from "../../core/runtime/runtime.ts";
import { later } from "../../core/util/clock.ts";
import { Refusal } from "../../core/util/errors.ts";
import { inLanguage, LANGUAGES } from "../../core/util/language.ts";
import { readLink, signedLink, signingKey } from "./links.ts";
import { PAGE_HEADERS, refusalPage } from "./page/frame.ts";
import { reportPage } from "./page/page.ts";
import { findReport, listReports } from "./reports.ts";
import { TONES } from "./sheet.ts";

const { forAnyone, forViewers } = routesAbout("Reports");
const language = z.enum(LANGUAGES);

const reportItem = z.object({
  id: z.uuid(),
  name: z.string().describe("The schedule's name"),
  playbook: z.string().nullable().describe("Null for an agent's answer"),
  tone: z.enum(TONES),
  verdict: z.object({ en: z.string(), zh: z.string() }),
  late: z.boolean(),
  sessionId: z.uuid(),
  dueAt: z.date(),
  createdAt: z.date(),
});

const STATUSES = { altered: 403, expired: 410, gone: 404 };

export function reportRoutes(server: Server, runtime: Runtime, linkLifetimeMs: number, publicUrl?: string): void {
  const { db, clock, log } = runtime;

  server.get(
    "/api/reports",
    forViewers("List reports, newest first", {
      querystring: paging.extend({ name: z.string().optional().describe("Only this schedule's") }),
      response: { 200: listOf(reportItem) },
    }),
    async ({ query, actor }) =>
      page(await listReports(db, actor.role === "admin", query), query.limit, ({ number }) => number),
  );

  server.get(
    "/api/reports/:id/link",
    forViewers("Get a fresh signed link to a report's page", {
      params: byUuid,
      querystring: z.object({ lang: language.optional() }),
      response: { 200: z.object({ url: z.string(), expiresAt: z.date() }) },
    }),
    async ({ params, query: { lang }, actor }) => {
      const report = await findReport(db, params.id);
      if (!report || (report.isPrivate && actor.role !== "admin"))
        throw new Refusal(404, "no_such_report", "No report has this id. GET /api/reports lists them.");
      const expiresAt = later(clock.now(), linkLifetimeMs);
      const url = signedLink(await signingKey(runtime, db), report.id, expiresAt, publicUrl);
      return { url: lang ? `${url}?lang=${lang}` : url, expiresAt };
    },
  );

  // A wildcard, so that a link that was cut short gets a page too.
  server.get(
    "/reports/*",
    forAnyone("Show a report's HTML page to whoever has its signed link", {
      params: z.object({ "*": z.string() }),
      querystring: z.object({ lang: language.optional().catch(undefined) }),
    }),
    async ({ params, query, headers }, reply) => {
      const lang = query.lang ?? (/^zh/i.test(headers["accept-language"] ?? "") ? "zh" : "en");
      const link = readLink(await signingKey(runtime, db), params["*"], clock.now());
      const report = typeof link === "string" ? link : ((await findReport(db, link.id)) ?? "gone");
      if (typeof report === "string") {
        return reply
          .status(STATUSES[report])
          .headers(PAGE_HEADERS)
          .send(refusalPage(report, inLanguage(lang)));
      }
      const body = await reportPage(report, lang, log);
      return reply.headers(PAGE_HEADERS).send(body);
    },
  );
}
