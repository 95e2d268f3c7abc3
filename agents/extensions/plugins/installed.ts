import { and, asc, eq, notInArray } from "drizzle-orm";
import { audit } from "../../../core/audit/audit.ts";
import type { Actor } from "../../../core/chat/roles.ts";
import { didYouMean } from "../../../core/config/suggest.ts";
import type { Db } from "../../../core/db/store.ts";
import type { Tx } from "../../../core/runtime/runtime.ts";
import { chunked } from "../../../core/util/collections.ts";
import { Refusal } from "../../../core/util/errors.ts";
import { storePlaybooks } from "../../../ops/diagnosis/playbooks/stored.ts";
import type { Fetched } from "./fetch/fetch.ts";
import { showHook, showServer } from "./layout/programs.ts";
import { type PluginRow, pluginFiles, pluginRevisions, plugins, type Revision } from "./tables.ts";

export const FOLLOW_PLUGINS = "plugins:follow";
const FILES_PER_INSERT = 200;

export interface Plugin extends Omit<PluginRow, "current" | "pending"> {
  current?: Revision;
  pending?: Revision;
}

export const PLUGIN_STATES = ["waiting", "enabled", "disabled"] as const;

export const stateOf = ({ enabled, current }: Plugin) => (enabled ? "enabled" : current ? "disabled" : "waiting");

/** Where an update comes from. */
export const sourceOf = ({ pending, current }: Plugin): string => (pending ?? current)?.source ?? "";

export async function listPlugins(db: Db, name?: string): Promise<Plugin[]> {
  const rows = await db
    .select()
    .from(plugins)
    .innerJoin(pluginRevisions, eq(pluginRevisions.plugin, plugins.name))
    .where(name === undefined ? undefined : eq(plugins.name, name))
    .orderBy(asc(plugins.name));
  const byName = new Map<string, Plugin>();
  for (const { plugins: row, plugin_revisions: revision } of rows) {
    const { current, pending: _pending, ...rest } = row;
    const slot = revision.revision === current ? "current" : "pending";
    byName.set(row.name, { ...rest, ...byName.get(row.name), [slot]: revision });
  }
  return [...byName.values()];
}

export async function findPlugin(db: Db, name: string): Promise<Plugin> {
  const [plugin] = await listPlugins(db, name);
  if (plugin) return plugin;
  const names = (await db.select({ name: plugins.name }).from(plugins)).map((row) => row.name);
  const hint = didYouMean(name, names) || " /plugin lists those that are.";
  throw new Refusal(404, "no_such_plugin", `No plugin named "${name}" is installed.${hint}`);
}

async function lockPlugin(tx: Tx, name: string): Promise<Plugin> {
  await tx.select().from(plugins).where(eq(plugins.name, name)).for("update");
  return findPlugin(tx, name);
}

export async function install(tx: Tx, fetched: Fetched, actor: Actor): Promise<Plugin> {
  const { name } = fetched.contents;
  const [added] = await tx.insert(plugins).values({ name }).onConflictDoNothing().returning();
  if (!added)
    throw new Refusal(409, "already_installed", `${name} is installed already. Update it, or remove it first.`);
  await keepRevision(tx, fetched);
  return change(tx, name, { pending: fetched.revision }, actor, "installed", pinOf(fetched));
}

/** What is in force stays so until an admin agrees to the new revision. */
export async function update(tx: Tx, name: string, fetched: Fetched, actor: Actor): Promise<Plugin> {
  const { current } = await lockPlugin(tx, name);
  if (fetched.contents.name !== name) {
    const other = `That source holds the plugin ${fetched.contents.name}, not ${name}.`;
    throw new Refusal(409, "another_plugin", `${other} Install it by itself.`);
  }
  await keepRevision(tx, fetched);
  const pending = fetched.revision === current?.revision ? null : fetched.revision;
  return change(tx, name, { pending }, actor, "fetched", pinOf(fetched));
}

/** Naming the revision is the agreement, so that one which arrived meanwhile is never enabled unseen. */
export async function enable(tx: Tx, name: string, revision: string, actor: Actor): Promise<Plugin> {
  const { current, pending } = await lockPlugin(tx, name);
  const agreed = [pending, current].find((kept) => kept?.revision === revision);
  if (!agreed) {
    const latest = (pending ?? current)?.revision;
    throw new Refusal(409, "wrong_revision", `${name} has no such revision. Read ${latest}, and agree to that.`);
  }
  const { hooks, servers } = agreed.contents;
  const values = { current: revision, pending: agreed === pending ? null : pending?.revision, enabled: true };
  const runs = [...hooks.map(showHook), ...servers.map(showServer)];
  const agreement = { agreedBy: actor.name, agreedAt: tx.now };
  return change(tx, name, { ...values, ...agreement }, actor, "enabled", { ...pinOf(agreed), runs });
}

export async function disable(tx: Tx, name: string, actor: Actor): Promise<Plugin> {
  const plugin = await lockPlugin(tx, name);
  if (!plugin.enabled) return plugin;
  return change(tx, name, { enabled: false }, actor, "disabled", { revision: plugin.current?.revision });
}

export async function remove(tx: Tx, name: string, actor: Actor): Promise<void> {
  const { current } = await lockPlugin(tx, name);
  await tx.delete(plugins).where(eq(plugins.name, name));
  await announce(tx, name, undefined, actor, "removed", { revision: current?.revision });
}

const pinOf = ({ source, revision, commit }: Fetched | Revision) => ({ source, revision, commit });

async function keepRevision(tx: Tx, { contents, source, revision, commit, files }: Fetched): Promise<void> {
  const key = { plugin: contents.name, revision };
  const [added] = await tx
    .insert(pluginRevisions)
    .values({ ...key, source, commit, contents, fetchedAt: tx.now })
    .onConflictDoNothing()
    .returning({ revision: pluginRevisions.revision });
  if (!added) {
    const isIt = and(eq(pluginRevisions.plugin, key.plugin), eq(pluginRevisions.revision, revision));
    return void (await tx
      .update(pluginRevisions)
      .set({ source, commit: commit ?? null })
      .where(isIt));
  }
  const rows = files.map((file) => ({ ...key, ...file }));
  for (const some of chunked(rows, FILES_PER_INSERT)) await tx.insert(pluginFiles).values(some);
}

async function change(tx: Tx, name: string, values: Partial<PluginRow>, actor: Actor, what: string, details: object) {
  const [row] = await tx.update(plugins).set(values).where(eq(plugins.name, name)).returning();
  const kept = [row?.current ?? "", row?.pending ?? ""];
  await tx
    .delete(pluginRevisions)
    .where(and(eq(pluginRevisions.plugin, name), notInArray(pluginRevisions.revision, kept)));
  const plugin = await findPlugin(tx, name);
  await announce(tx, name, plugin.enabled ? plugin.current : undefined, actor, what, details);
  return plugin;
}

async function announce(tx: Tx, name: string, inForce: Revision | undefined, by: Actor, what: string, details: object) {
  const playbooks = inForce?.contents.playbooks.map(({ name, toml }) => [name, toml]) ?? [];
  await storePlaybooks(tx, `plugin:${name}`, Object.fromEntries(playbooks));
  await audit(tx, { actor: by, action: `plugin.${what}`, details: { plugin: name, ...details } });
  tx.record(undefined, { type: "record.changed", kind: "plugin", id: name, change: what, by });
  tx.publish({ type: "nudge", job: FOLLOW_PLUGINS });
}
