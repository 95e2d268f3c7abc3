import { environmentOf } from "../../toolbox/variables.ts";
import { type PluginsConfig, pluginSchema } from "./config.ts";
import type { PluginServer } from "./layout/programs.ts";
import type { foldersOf } from "./unpack.ts";

export type Grants = PluginsConfig["plugins"];
type Variables = Record<string, string>;

const VARIABLE = /\$\{(user_config\.)?(\w+)(?::-([^{}]*))?\}/g;

export const grantsOf = (grants: Grants, plugin: string) =>
  (Object.hasOwn(grants, plugin) && grants[plugin]) || pluginSchema.parse({});

/** Of Dutyroom's environment, a plugin gets only what `[plugins.NAME]` gives it. */
export const variablesOf = (
  grants: Grants,
  plugin: string,
  { root, data }: ReturnType<typeof foldersOf>,
): Variables => ({
  ...environmentOf(grantsOf(grants, plugin)),
  ...{ CLAUDE_PLUGIN_ROOT: root, CLAUDE_PLUGIN_DATA: data, CLAUDE_PROJECT_DIR: data },
});

/** One that has no value and no default stays as written, and its name joins `missing`. */
export function fillIn(text: string, variables: Variables, missing = new Set<string>()): string {
  return text.replace(VARIABLE, (written, isOption, key: string, fallback?: string) => {
    const name = isOption ? `CLAUDE_PLUGIN_OPTION_${key.toUpperCase()}` : key;
    const value = Object.hasOwn(variables, name) ? variables[name] : fallback;
    if (value === undefined) missing.add(name);
    return value ?? written;
  });
}

/** A server as it starts, or why it cannot. */
export function filledServer(plugin: string, server: PluginServer, variables: Variables) {
  const missing = new Set<string>();
  const fill = (text: string) => fillIn(text, variables, missing);
  const fillEach = (table: Variables) =>
    Object.fromEntries(Object.entries(table).map(([key, text]) => [key, fill(text)]));
  const filled = {
    ...{ command: server.command && fill(server.command), args: server.args.map(fill), env: fillEach(server.env) },
    ...{ url: server.url && fill(server.url), headers: fillEach(server.headers) },
  };
  if (missing.size === 0) return filled;
  const names = [...missing].join(" and ");
  return { problem: `It does not start without ${names}. Set that under env or secrets in [plugins.${plugin}].` };
}
