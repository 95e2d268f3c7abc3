import type { Disabled } from "../../core/config/load.ts";
import { type Table, tableOf } from "../../core/config/table.ts";

/** A shell need not have the server's secrets, and a source routes the same without its own. */
export function withDisabled<Config extends Table>(config: Config, disabled: Disabled[]): Config {
  const sections: Table = {};
  for (const { section, id, settings } of disabled)
    if (settings) sections[section] = { ...tableOf(sections[section] ?? config[section]), [id]: settings };
  return { ...config, ...sections };
}
