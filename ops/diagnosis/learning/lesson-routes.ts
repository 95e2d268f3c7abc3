import { z } from "zod";
import type { Db } from "../../../core/db/store.ts";
import { listOf, mappedPage, paging, routesAbout, rowId, type Server } from "../../../core/http/routes.ts";
import { tellAdmins } from "../../../core/outbox/post.ts";
import { type Runtime, transact } from "../../../core/runtime/runtime.ts";
import { Refusal } from "../../../core/util/errors.ts";
import { english } from "../../../core/util/language.ts";
import { STANDINGS } from "../playbooks/known-causes.ts";
import { lessonCard } from "./cards.ts";
import {
  DECISIONS,
  decide,
  differences,
  findLesson,
  LESSON_STATES,
  listLessons,
  propose,
  recordOf,
  stateOf,
  versionsOf,
} from "./lessons.ts";
import type { Lesson } from "./tables.ts";

const { forViewers, forOperators, forAdmins } = routesAbout("Skills");
const params = z.object({ id: rowId });
const times = z.int();

const summary = z.object({
  id: z.int(),
  name: z.string(),
  incidentId: z.int(),
  state: z.enum(LESSON_STATES),
  activeVersion: z.int().nullable(),
  proposedVersion: z.int().nullable(),
  createdAt: z.date(),
});

const response = {
  200: summary.extend({
    record: z
      .object({ standing: z.enum(STANDINGS), uses: times, right: times, wrong: times, cleared: times, firing: times })
      .nullable()
      .describe("How the version in force has fared"),
    versions: z.array(
      z.object({
        version: z.int(),
        skill: z.string(),
        playbook: z.string(),
        proposedBy: z.string(),
        proposedAt: z.date(),
        approvedBy: z.string().nullable(),
      }),
    ),
  }),
};

const brief = (lesson: Lesson) => ({ ...lesson, state: stateOf(lesson) });
const show = async (db: Db, lesson: Lesson) => ({
  ...brief(lesson),
  record: await recordOf(db, lesson),
  versions: await versionsOf(db, lesson),
});

async function theLesson(...lookup: Parameters<typeof findLesson>): Promise<Lesson> {
  const lesson = await findLesson(...lookup);
  if (!lesson) throw new Refusal(404, "no_such_lesson", "No lesson has this number. GET /api/lessons lists them.");
  return lesson;
}

export function lessonRoutes(server: Server, runtime: Runtime): void {
  const { db } = runtime;

  server.get(
    "/api/lessons",
    forViewers("List what was learned from incidents", {
      querystring: paging.extend({
        only: z.literal("waiting").optional().describe("Those with a version to review"),
      }),
      response: { 200: listOf(summary) },
    }),
    async ({ query: { limit, cursor, only } }) =>
      mappedPage(await listLessons(db, limit, cursor, only === "waiting"), limit, ({ id }) => id, brief),
  );

  server.get(
    "/api/lessons/:id",
    forViewers("Read a lesson with all its versions", { params, response }),
    async ({ params }) => show(db, await theLesson(db, params.id)),
  );

  server.get(
    "/api/lessons/:id/diff",
    forViewers("Compare two versions of a lesson", {
      params,
      querystring: z.object({ from: rowId, to: rowId }),
      response: { 200: z.object({ diff: z.string() }) },
    }),
    async ({ params, query }) => {
      const versions = await versionsOf(db, await theLesson(db, params.id));
      const [from, to] = [query.from, query.to].map((wanted) => versions.find(({ version }) => version === wanted));
      if (!from || !to) throw new Refusal(404, "no_such_version", `Its versions are 1 to ${versions.length}.`);
      return { diff: await differences(from, to) };
    },
  );

  server.post(
    "/api/lessons/:id/versions",
    forOperators("Propose an edit, which waits for an admin", {
      params,
      response,
      body: z
        .strictObject({ skill: z.string(), playbook: z.string() })
        .partial()
        .describe("What is left out stays as it is"),
    }),
    ({ params, body, actor }) =>
      transact(runtime, async (tx) => {
        const lesson = await theLesson(tx, params.id, { locked: true });
        const versions = await versionsOf(tx, lesson);
        const base =
          versions.find(({ version }) => version === (lesson.proposedVersion ?? lesson.activeVersion)) ?? versions[0];
        const { skill = base?.skill ?? "", playbook = base?.playbook ?? "" } = body;
        const edited = await propose(tx, lesson, { skill, playbook }, actor);
        await tellAdmins(tx, await lessonCard(tx, edited));
        return show(tx, edited);
      }),
  );

  server.post(
    "/api/lessons/:id/decision",
    forAdmins("Approve, reject, roll back, archive or restore a lesson", {
      params,
      response,
      body: z.strictObject({
        decision: z.enum(DECISIONS),
        version: z.int().optional().describe("The version that you have read, or that is to be rolled back to"),
      }),
    }),
    ({ params, body, actor }) =>
      transact(runtime, async (tx) => {
        const lesson = await theLesson(tx, params.id, { locked: true });
        const decided = await decide(tx, lesson, body.decision, actor, body.version);
        if ("refusal" in decided) throw new Refusal(409, "not_possible", decided.refusal(english));
        return show(tx, decided);
      }),
  );
}
