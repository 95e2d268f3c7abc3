import { stringify } from "smol-toml";
import { type Table, tableOf } from "../../core/config/table.ts";
import type { Db } from "../../core/db/store.ts";
import { EDITABLE, type Editable } from "./editable.ts";
import { describeProblems, fileOf } from "./in-effect.ts";
import { rewrite } from "./json-form.ts";
import type { Live } from "./service.ts";

const asComment = (text: string): string => `# ${text.replace(/\p{Cc}+/gu, " ")}`;

/** The entries that are in effect, in their order, as TOML. */
export async function exportEntries(db: Db, live: Live, onlyStored: boolean): Promise<string> {
  const { written, layers, stored } = await live.catchUp();
  const blocks: string[] = [];
  for (const editable of EDITABLE) {
    const { section } = editable;
    for (const [id, entry] of Object.entries(tableOf(written[section]))) {
      if (onlyStored && fileOf(layers, { section, id })) continue;
      const { table, variables } = withSecretsAsVariables(editable, id, tableOf(entry));
      const notes = variables.map((name) => asComment(`Set ${name} to the secret that the file has.`));
      blocks.push([...notes, stringify({ [section]: { [id]: table } })].join("\n"));
    }
  }
  const leftOut = stored.flatMap(describeProblems).map((line) => `${asComment(`Left out: ${line}`)}\n`);
  return [...blocks, ...leftOut].join("\n");
}

function withSecretsAsVariables({ section, schema }: Editable, id: string, entry: Table) {
  const variables: string[] = [];
  const table = rewrite(schema, entry, {
    guarded({ kind, key, value, path }) {
      if (kind === "path" || key.endsWith("_env")) return { [key]: value };
      const name = [section, id, ...path].join("_").replace(/\W/g, "_").toUpperCase();
      variables.push(name);
      return { [`${key}_env`]: name };
    },
  });
  return { table, variables };
}
