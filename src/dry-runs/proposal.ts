import { z } from "zod";
import type { Problem } from "../../core/config/problems.ts";
import { dotted, type Table, tableOf, valueAt } from "../../core/config/table.ts";
import { Refusal } from "../../core/util/errors.ts";
import { EDITABLE } from "../entries/editable.ts";
import { fileOf } from "../entries/in-effect.ts";
import { fromJson } from "../entries/json-form.ts";
import { readEntry } from "../entries/read-entry.ts";
import type { Live } from "../entries/service.ts";
import { TRIED_SECTIONS } from "./sections.ts";

const entries = z
  .record(z.string().regex(/^[\w-]+$/), z.record(z.string(), z.unknown()).nullable())
  .optional()
  .describe("By id, each as under /api/config. One that is null is removed");

export const proposalSchema = z.strictObject({
  ...{ alertRoutes: entries, timeIntervals: entries, escalations: entries, services: entries, teams: entries },
  replaceFiles: z.boolean().optional().describe("These replace all that the files have in those five sections"),
});

const describe = ({ path, message }: Problem) => `${dotted(path)}: ${message}`;

/** The config in effect with these entries laid over it. Nothing is stored. */
export async function withProposal<Config extends Table>(
  live: Live,
  config: Config,
  { replaceFiles, ...proposed }: z.output<typeof proposalSchema>,
) {
  const { layers } = await live.catchUp();
  const sections: Table = {};
  const invalid: Problem[] = [];
  for (const [key, section] of Object.entries(TRIED_SECTIONS)) {
    const editable = EDITABLE.find((one) => one.section === section);
    const kept = Object.entries(tableOf(config[section])).filter(
      ([id]) => !replaceFiles || !fileOf(layers, { section, id }),
    );
    const given = new Map<string, unknown>();
    for (const [id, json] of Object.entries(tableOf(valueAt(proposed, [key])))) {
      const read = json && editable ? readEntry(editable, fromJson(editable.schema, tableOf(json))) : undefined;
      invalid.push(...(read?.problems ?? []).map(({ path, message }) => ({ path: [section, id, ...path], message })));
      given.set(id, read?.parsed);
    }
    // Of routes without an order the first decides, so each takes the place that it would have.
    const all = new Map(replaceFiles ? [...given, ...kept, ...given] : [...kept, ...given]);
    sections[section] = Object.fromEntries([...all].filter(([, entry]) => entry));
  }
  if (invalid.length > 0) throw new Refusal(400, "invalid_entry", invalid.map(describe).join("\n"));
  const { directory, problems } = live.preview(sections);
  // Whole files may name people, rotas or rooms that they add as well, and which are not tried.
  if (problems.length > 0 && !replaceFiles) throw new Refusal(400, "invalid_entry", problems.map(describe).join("\n"));
  return { config: { ...config, ...sections }, directory, warnings: problems.map(describe) };
}
