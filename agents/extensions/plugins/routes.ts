import { z } from "zod";
import { listOf, noContent, plainText, routesAbout, type Server, whole } from "../../../core/http/routes.ts";
import { type Runtime, type Tx, transact } from "../../../core/runtime/runtime.ts";
import type { PluginsConfig } from "./config.ts";
import type { EnabledPlugins } from "./enabled.ts";
import { fetchPlugin } from "./fetch/fetch.ts";
import { browse } from "./fetch/marketplace.ts";
import { diffOf, FILE_CHANGES } from "./files.ts";
import {
  disable,
  enable,
  findPlugin,
  install,
  listPlugins,
  PLUGIN_STATES,
  type Plugin,
  remove,
  sourceOf,
  update,
} from "./installed.ts";
import { reviewOf } from "./review.ts";

const { forAdmins } = routesAbout("Plugins");
const params = z.object({ name: plainText });
const source = plainText.trim().min(1).max(1000).describe("NAME@MARKETPLACE, a folder's full path or a git URL");
const prompts = z.array(z.object({ name: z.string(), description: z.string() }));
const program = {
  runs: z.string().describe("The command line, or a remote server's URL and headers"),
  isNew: z.boolean().describe("The agreed revision does not have it in this form"),
};

const revisionSchema = z
  .object({
    revision: z.string().describe("A digest of its content, by which an admin agrees to it"),
    commit: z.string().nullable(),
    fetchedAt: z.date(),
    version: z.string().describe("May be empty"),
    description: z.string(),
    hooks: z.array(z.object({ event: z.string(), matcher: z.string().nullable(), ...program })),
    mcpServers: z.array(z.object({ name: z.string(), ...program })),
    skills: prompts,
    commands: prompts,
    agents: prompts,
    playbooks: z.array(z.string()),
    ignored: z.array(z.object({ part: z.string(), reason: z.string() })),
  })
  .meta({ id: "PluginRevision" });

const pluginSchema = z
  .object({
    name: z.string(),
    source: z.string(),
    state: z.enum(PLUGIN_STATES).describe("It is waiting until an admin first agrees"),
    current: revisionSchema.nullable().describe("The revision that was agreed to"),
    pending: revisionSchema.nullable().describe("The revision that waits for an admin"),
    changes: z.array(z.object({ path: z.string(), change: z.enum(FILE_CHANGES) })).describe("From current to pending"),
    agreedBy: z.string().nullable(),
    agreedAt: z.date().nullable(),
  })
  .meta({ id: "Plugin" });

const marketplaceSchema = z
  .object({
    name: z.string(),
    source: z.string(),
    problem: z.string().nullable().describe("Why it could not be read"),
    plugins: z.array(
      z.object({
        name: z.string(),
        description: z.string(),
        version: z.string().describe("May be empty"),
        source: z.string().describe("What to install it by"),
        unsupported: z.string().nullable().describe("Why it cannot be installed"),
      }),
    ),
  })
  .meta({ id: "Marketplace" });

const response = { 200: pluginSchema };

export function pluginRoutes(
  server: Server,
  runtime: Runtime,
  { marketplaces, plugins: grants }: PluginsConfig,
  enabled: EnabledPlugins,
): void {
  const { db } = runtime;
  const closing = new AbortController();
  server.addHook("preClose", async () => closing.abort());

  const review = (plugin: Plugin) => reviewOf(db, grants, plugin);
  const apply = <T>(change: (tx: Tx) => Promise<T>) => transact(runtime, change).finally(() => enabled.catchUp());
  const changed = async (change: (tx: Tx) => Promise<Plugin>) => review(await apply(change));

  server.get(
    "/api/marketplaces",
    forAdmins("Fetch what each marketplace offers", { response: { 200: listOf(marketplaceSchema) } }),
    async () => whole(runtime.redact(await browse(marketplaces, closing.signal))),
  );

  server.get(
    "/api/plugins",
    forAdmins("List the installed plugins", { response: { 200: listOf(pluginSchema) } }),
    async () => whole(await Promise.all((await listPlugins(db)).map(review))),
  );

  server.post(
    "/api/plugins",
    forAdmins("Install a plugin, which does nothing until it is enabled", {
      body: z.strictObject({ source }),
      response: { 201: pluginSchema },
    }),
    async ({ body, actor }, reply) => {
      const fetched = await fetchPlugin(marketplaces, body.source, closing.signal);
      return reply.status(201).send(await changed((tx) => install(tx, fetched, actor)));
    },
  );

  server.get(
    "/api/plugins/:name",
    forAdmins("Read what a plugin brings and runs", { params, response }),
    async ({ params }) => review(await findPlugin(db, params.name)),
  );

  server.get(
    "/api/plugins/:name/diff",
    forAdmins("Read what the waiting revision changes, or all of a first one", {
      params,
      response: { 200: z.object({ diff: z.string() }) },
    }),
    async ({ params }) => {
      const { current, pending } = await findPlugin(db, params.name);
      return { diff: pending ? await diffOf(db, current, pending) : "" };
    },
  );

  server.post(
    "/api/plugins/:name/enable",
    forAdmins("Agree to a revision of a plugin, and put it in force", {
      params,
      response,
      body: z.strictObject({ revision: z.string().describe("The revision that you have read") }),
    }),
    ({ params, body, actor }) => changed((tx) => enable(tx, params.name, body.revision, actor)),
  );

  server.post(
    "/api/plugins/:name/disable",
    forAdmins("Take a plugin out of force, and keep it", { params, response }),
    ({ params, actor }) => changed((tx) => disable(tx, params.name, actor)),
  );

  server.post(
    "/api/plugins/:name/update",
    forAdmins("Fetch a plugin again; a new revision waits while the old one stays in force", {
      params,
      response,
      body: z.strictObject({ source: source.optional() }).nullish(),
    }),
    async ({ params: { name }, body, actor }) => {
      const known = sourceOf(await findPlugin(db, name));
      const fetched = await fetchPlugin(marketplaces, body?.source ?? known, closing.signal);
      return changed((tx) => update(tx, name, fetched, actor));
    },
  );

  server.delete(
    "/api/plugins/:name",
    forAdmins("Remove a plugin with its files", { params, response: noContent }),
    async ({ params, actor }, reply) => {
      await apply((tx) => remove(tx, params.name, actor));
      return reply.status(204).send();
    },
  );
}
