import { expect, it } from "vitest";
import { z } from "zod";
import { duration, fieldMarks } from "../core/config/fields.ts";
import { fromPackageRoot } from "../core/db/package-root.ts";
import { configSchema } from "./config.ts";

const PREFACE = `# Configuration reference

Every key that the config accepts, generated from its schema. [Configuration](configuration.md) says how files are read,
and which page explains each section. A secret \`x\` can also be given as \`x_env\`, the name of a variable.`;

const code = (value) => `\`${JSON.stringify(value)}\``;
const variantsOf = (node) => (node.oneOf ?? node.anyOf)?.flatMap(variantsOf) ?? [node];
const isTable = (node) => variantsOf(node).every(({ properties }) => properties);
const isDuration = (schema) => schema === duration || (schema._zod.parent && isDuration(schema._zod.parent));

function typeOf(node) {
  if (node.kind) return node.kind;
  if (node.enum || "const" in node) return (node.enum ?? [node.const]).map(code).join(", ");
  if (node.oneOf || node.anyOf) return [...new Set(variantsOf(node).map(typeOf).filter(Boolean))].join(" or ");
  if (Array.isArray(node.type)) return node.type.map((type) => typeOf({ type })).join(" or ");
  if (node.type === "array") return `list of ${typeOf(node.items ?? {}) || "values"}`;
  if (node.properties)
    return `table of ${Object.keys(node.properties)
      .map((key) => `\`${key}\``)
      .join(", ")}`;
  return node.format === "uri" ? "URL" : ({ string: "text", object: "table" }[node.type] ?? node.type ?? "");
}

function rowsOf(table, prefix = "") {
  return Object.entries(table.properties).flatMap(([key, node]) => {
    if (node.properties) return rowsOf(node, `${prefix}${key}.`);
    if (node.additionalProperties?.properties) return rowsOf(node.additionalProperties, `${prefix}${key}.ID.`);
    const fallback = "default" in node ? code(node.default) : table.required?.includes(key) ? "required" : "";
    const cells = [`\`${prefix}${key}\``, typeOf(node), fallback, node.description ?? ""];
    return `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
  });
}

const tabulate = (rows) => ["| Key | Type | Default | Notes |", "| --- | --- | --- | --- |", ...rows].join("\n");

/** The keys that all of a section's kinds share come first, and once. */
function section(name, node) {
  const heading = `## \`[${name}${isTable(node) ? "" : ".ID"}]\``;
  const kinds = variantsOf(isTable(node) ? node : node.additionalProperties).map((kind) => rowsOf(kind));
  const shared = kinds[0].filter((row) => kinds.every((rows) => rows.includes(row)));
  const own = kinds.map((rows) => rows.filter((row) => !shared.includes(row))).filter((rows) => rows.length > 0);
  const titled = (rows) => {
    const chosen = rows.flatMap((row) => /^\| `(type|mode)` \| (.*?) \|/.exec(row)?.[2] ?? []);
    return [`### ${name}: ${chosen.join(" with ")}`, tabulate(rows)];
  };
  return [heading, ...(shared.length > 0 ? [tabulate(shared)] : []), ...own.flatMap(titled)];
}

it("lists every key of the config; `npx vitest run src/config-reference -u` writes the page again", async () => {
  const { properties } = z.toJSONSchema(configSchema, {
    io: "input",
    unrepresentable: "any",
    override({ zodSchema, jsonSchema }) {
      const kind = isDuration(zodSchema) ? "duration" : fieldMarks.get(zodSchema)?.kind;
      if (kind) jsonSchema.kind = kind;
    },
  });
  // It is the zone of whichever machine writes the page.
  delete properties.incidents.properties.timezone.default;
  const isSection = ([, node]) => node.type === "object";
  const entries = Object.entries(properties).sort(([a], [b]) => (a < b ? -1 : 1));
  const page = [
    PREFACE,
    "## Top level",
    tabulate(rowsOf({ properties: Object.fromEntries(entries.filter((entry) => !isSection(entry))) })),
    ...entries.filter(isSection).flatMap(([name, node]) => section(name, node)),
  ];
  await expect(`${page.join("\n\n")}\n`).toMatchFileSnapshot(fromPackageRoot("docs/config-reference.md"));
});
