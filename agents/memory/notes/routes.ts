import { z } from "zod";
import { listOf, routesAbout, type Server } from "../../../core/http/routes.ts";
import { type Runtime, type Tx, transact } from "../../../core/runtime/runtime.ts";
import { Refusal } from "../../../core/util/errors.ts";
import { inLanguage } from "../../../core/util/language.ts";
import { addNote, editNote, listNotes, type Refused, removeNote, SCOPES, scopeOf } from "./notes.ts";
import type { Note } from "./tables.ts";

const { forViewers } = routesAbout("Recall");

const noteSchema = z.object({
  id: z.int(),
  scope: z.enum(SCOPES),
  text: z.string(),
  createdBy: z.string(),
  createdAt: z.date(),
  editedBy: z.string().nullable(),
  editedAt: z.date().nullable(),
});

export function noteRoutes(server: Server, runtime: Runtime): void {
  const params = z.object({ id: z.coerce.number().pipe(z.int32().min(1)) });
  const body = z.object({ text: z.string() });
  const show = (note: Note) => ({ ...note, scope: scopeOf(note) });
  async function change(work: (tx: Tx) => Promise<Note | Refused>) {
    const outcome = await transact(runtime, work);
    if ("refusal" in outcome) throw new Refusal(outcome.status, outcome.code, outcome.refusal(inLanguage("en")));
    return show(outcome);
  }

  server.get(
    "/api/memory",
    forViewers("List the team's notes and your own", { response: { 200: listOf(noteSchema) } }),
    async ({ actor }) => ({ items: (await listNotes(runtime.db, actor)).map(show), next: null }),
  );

  server.post(
    "/api/memory",
    forViewers("Save a note; the team's need an operator", {
      response: { 201: noteSchema },
      body: body.extend({ scope: z.enum(SCOPES).default("team") }),
    }),
    async ({ actor, body }, reply) =>
      reply.status(201).send(await change((tx) => addNote(tx, actor, body.scope, body.text))),
  );

  server.patch(
    "/api/memory/:id",
    forViewers("Rewrite a note", { params, body, response: { 200: noteSchema } }),
    ({ actor, params, body }) => change((tx) => editNote(tx, actor, params.id, body.text)),
  );

  server.delete("/api/memory/:id", forViewers("Remove a note", { params }), async ({ actor, params }, reply) => {
    await change((tx) => removeNote(tx, actor, params.id));
    return reply.status(204).send();
  });
}
