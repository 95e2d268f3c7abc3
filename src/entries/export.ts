import { stringify } from "smol-toml";
import { type Table, tableOf } from "../../core/config/table.ts";
import { formatContact, verifiedContactsOf, waysOf } from "../../core/people/contacts.ts";
import type { Runtime } from "../../core/runtime/runtime.ts";
import { EDITABLE, type Editable } from "./editable.ts";
import { describeProblems, fileOf } from "./in-effect.ts";
import { rewrite } from "./json-form.ts";
import type { Live } from "./service.ts";

const asComment = (text: string): string => `# ${text.replace(/\p{Cc}+/gu, " ")}`;

/** The entries that are in effect, in their order, as TOML. */
export async function exportEntries(runtime: Runtime, live: Live, onlyStored: boolean): Promise<string> {
  const { written, layers, stored } = await live.catchUp();
  // Being a comment, it can follow a file whose last line has no end.
  const blocks = ["# Exported from Dutyroom\n"];
  const verified = await verifiedContacts(runtime);
  for (const editable of EDITABLE) {
    const { section } = editable;
    for (const [id, entry] of Object.entries(tableOf(written[section]))) {
      if (onlyStored && fileOf(layers, { section, id })) continue;
      const { table, variables } = withSecretsAsVariables(editable, id, tableOf(entry));
      const added = (section === "people" && verified.get(id)) || [];
      if (added.length > 0) table.contacts = [...new Set([table.contacts ?? [], added].flat())];
      const notes = variables.map((name) => asComment(`Set ${name} to the secret that the file has.`));
      blocks.push([...notes, stringify({ [section]: { [id]: table } })].join("\n"));
    }
  }
  const leftOut = stored.flatMap(describeProblems).map((line) => `${asComment(`Left out: ${line}`)}\n`);
  return [...blocks, ...leftOut].join("\n");
}

/** In a file, a contact counts as verified. */
async function verifiedContacts({ db, directory }: Runtime): Promise<Map<string, string[]>> {
  const theirs = async (person: string): Promise<[string, string[]]> => {
    const usable = (await verifiedContactsOf(db, person)).filter((one) => waysOf(directory, one).length > 0);
    return [person, usable.map(formatContact)];
  };
  return new Map(await Promise.all([...directory.people.keys()].map(theirs)));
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
