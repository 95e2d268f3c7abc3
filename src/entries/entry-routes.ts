import { z } from "zod";
import type { Actor } from "../../core/chat/roles.ts";
import { type Table, tableOf, valueAt } from "../../core/config/table.ts";
import type { Edit, Entries } from "../../core/entries/entries.ts";
import { byName, listOf, noContent, routesAbout, type Server, whole } from "../../core/http/routes.ts";
import { type Runtime, transact } from "../../core/runtime/runtime.ts";
import { oncePer } from "../../core/util/collections.ts";
import { Refusal } from "../../core/util/errors.ts";
import { withoutAddresses } from "./addresses.ts";
import type { Editable } from "./editable.ts";
import { describeProblems, fileOf } from "./in-effect.ts";
import { fromJson, inJsonSpelling, jsonFormOf, toJson } from "./json-form.ts";
import type { Live } from "./service.ts";

const { forOperators } = routesAbout("Config");

const VERSION = "The version that you read. If the entry has changed since, the answer is 409";

/** Once, since the names of schemas are the whole process's. */
const schemasOf = oncePer(({ section, schema }: Editable) => {
  const title = section.replace(/(?:^|_)(\w)/g, (_, letter: string) => letter.toUpperCase());
  // It only describes. The config's own checks have better words, and an entry that fails them must still be shown.
  const value = z.record(z.string(), z.unknown()).meta({ ...jsonFormOf(schema).jsonSchema, id: `${title}Value` });
  const entrySchema = z
    .object({
      id: z.string(),
      file: z.string().nullable().describe("The file that it is from, which makes it read-only here"),
      readOnly: z.boolean(),
      version: z.int().nullable().describe("Of the stored entry, also one that a file has replaced"),
      inEffect: z.enum(["wholly", "partly", "not"]),
      problems: z.array(z.string()).describe("Why the stored entry is not wholly in effect"),
      value,
    })
    .meta({ id: `${title}Entry` });
  return { value, entrySchema };
});

/** Lists, shows, saves and deletes the entries of one section. */
export function entryRoutes(server: Server, runtime: Runtime, live: Live, entries: Entries, editable: Editable): void {
  const { section, schema } = editable;
  const path = `/api/config/${section.replaceAll("_", "-")}`;
  const { value, entrySchema } = schemasOf(editable);

  async function list(reader: Actor, onlyId?: string): Promise<z.output<typeof entrySchema>[]> {
    const { written, layers, stored } = await live.catchUp();
    const own = new Map(stored.filter((entry) => entry.section === section).map((entry) => [entry.id, entry]));
    const ids = new Set([...Object.keys(tableOf(written[section])), ...own.keys()]);
    return [...ids]
      .filter((id) => id === (onlyId ?? id))
      .map((id) => {
        const [entry, file] = [own.get(id), fileOf(layers, { section, id })];
        const table = tableOf(file ? valueAt(written, [section, id]) : entry?.written);
        const seesAll = reader.role === "admin" || runtime.directory.personOf(reader)?.name === id;
        const problems = entry ? describeProblems(entry).map((line) => inJsonSpelling(schema, line)) : [];
        const whenTroubled = entry?.inEffect ? "partly" : "not";
        return {
          ...{ id, file: file ?? null, readOnly: file !== undefined, version: entry?.version ?? null, problems },
          inEffect: file || problems.length === 0 ? "wholly" : whenTroubled,
          value: toJson(schema, seesAll ? table : withoutAddresses(section, table)),
        };
      });
  }

  async function show(reader: Actor, id: string) {
    const [entry] = await list(reader, id);
    if (!entry) throw new Refusal(404, "no_such_entry", `There is no ${section}.${id}. See GET ${path}.`);
    return entry;
  }

  async function edit(actor: Actor, change: Omit<Edit, "section">): Promise<void> {
    await live.catchUp();
    await transact(runtime, (tx) => entries.write(tx, { section, ...change }, actor)).catch((error) => {
      if (error instanceof Refusal) error.message = inJsonSpelling(schema, error.message);
      throw error;
    });
    await live.catchUp();
  }

  server.get(
    path,
    forOperators(`List [${section}.*], from files and stored`, { response: { 200: listOf(entrySchema) } }),
    async ({ actor }) => whole(await list(actor)),
  );

  server.get(
    `${path}/:id`,
    forOperators(`Show one of [${section}.*]`, { params: byName, response: { 200: entrySchema } }),
    ({ actor, params }) => show(actor, params.id),
  );

  server.put(
    `${path}/:id`,
    forOperators(`Make or replace one of [${section}.*]`, {
      description: "For admins, and for a team's members where their team owns it. It is in effect with the answer.",
      params: byName,
      body: z.object({ version: z.int().positive().nullish().describe(`${VERSION}. None for a new entry`), value }),
      response: { 200: entrySchema },
    }),
    async ({ actor, params: { id }, body }) => {
      const written: Table = fromJson(schema, body.value);
      await edit(actor, { id, written, basedOn: body.version ?? 0 });
      return show(actor, id);
    },
  );

  server.delete(
    `${path}/:id`,
    forOperators(`Delete a stored one of [${section}.*]`, {
      params: byName,
      querystring: z.object({ version: z.coerce.number().int().positive().optional().describe(VERSION) }),
      response: noContent,
    }),
    async ({ actor, params: { id }, query }, reply) => {
      await edit(actor, { id, basedOn: query.version ?? 0 });
      return reply.status(204).send();
    },
  );
}
