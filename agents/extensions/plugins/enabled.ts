import { and, eq, inArray, sql } from "drizzle-orm";
import { asIs, lookup } from "../../../core/db/batched.ts";
import type { Job } from "../../../core/runtime/background.ts";
import { SECOND_MS } from "../../../core/util/clock.ts";
import type { Roster } from "../../roster/roster.ts";
import { FOLLOW_PLUGINS } from "./installed.ts";
import { type Loaded, load, type PluginSetup } from "./load.ts";
import { pluginRevisions, plugins } from "./tables.ts";
import { tidyFolders, unpack } from "./unpack.ts";

const FOLLOW_MS = 10 * SECOND_MS;

const installedPlugins = lookup(
  {},
  () => sql`select name, current, enabled from ${plugins} order by name`,
  asIs<Pick<typeof plugins.$inferSelect, "name" | "current" | "enabled">>,
);

/** This process's copy of the enabled plugins. */
export class EnabledPlugins {
  readonly #setup: PluginSetup;
  readonly #roster: Roster;
  #loaded: Loaded[] = [];
  #seen?: string;
  readonly job: Job = { name: FOLLOW_PLUGINS, everyMs: FOLLOW_MS, run: () => this.#read() };

  constructor(setup: PluginSetup, roster: Roster) {
    this.#setup = setup;
    this.#roster = roster;
  }

  /** In the order of their names. */
  get all(): Loaded[] {
    return this.#loaded;
  }

  /** Awaited before each piece of work, so that it sees every change that was made before it began. */
  catchUp(): Promise<void> {
    return this.#setup.runtime.background.runNow(FOLLOW_PLUGINS);
  }

  async #read(): Promise<void> {
    const { runtime, dataDir } = this.#setup;
    const rows = await installedPlugins(runtime.db, {});
    const seen = JSON.stringify(rows);
    if (seen !== this.#seen) {
      await this.#reload(rows.flatMap((row) => (row.enabled ? row.name : [])));
      this.#seen = seen;
      const installed = rows.map((row) => row.name);
      await tidyFolders(dataDir, this.#loaded, installed);
    }
    await this.#unpack(this.#loaded);
  }

  async #reload(names: string[]): Promise<void> {
    const isCurrent = and(eq(pluginRevisions.plugin, plugins.name), eq(pluginRevisions.revision, plugins.current));
    const rows = await this.#setup.runtime.db
      .select({ stored: pluginRevisions })
      .from(plugins)
      .innerJoin(pluginRevisions, isCurrent)
      .where(inArray(plugins.name, names))
      .orderBy(plugins.name);
    const next = rows.map(
      ({ stored }) =>
        this.#loaded.find(({ plugin, revision }) => plugin === stored.plugin && revision === stored.revision) ??
        load(this.#setup, this.#roster.base, stored),
    );
    // A run under way may call a hook the moment that it is listed.
    await this.#unpack(next);
    const ended = this.#loaded.filter((plugin) => !next.includes(plugin));
    await Promise.all(ended.flatMap(({ servers }) => servers.map((server) => server.stop())));
    this.#loaded = next;
    this.#roster.setAdded(Object.fromEntries(next.flatMap(({ agents }) => agents)));
  }

  /** A failure holds up no other plugin. Its hooks fail meanwhile, which blocks the calls that they guard. */
  async #unpack(loaded: Loaded[]): Promise<void> {
    const { runtime, dataDir } = this.#setup;
    for (const pin of loaded.filter(({ hasPrograms }) => hasPrograms)) {
      await unpack(runtime.db, dataDir, pin).catch((err) =>
        runtime.log.error({ err, plugin: pin.plugin }, "A plugin could not be unpacked. Check the data folder."),
      );
    }
  }
}
