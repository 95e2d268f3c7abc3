import { z } from "zod";
import { didYouMean } from "../../../core/config/suggest.ts";
import { type Table, tableOf } from "../../../core/config/table.ts";
import { lookUp, mendSchema } from "../mcp/schema.ts";

const METHODS = ["get", "head", "options", "post", "put", "patch", "delete"];
/** Headers that decide who asks, where the request goes or how it is read. */
const RESERVED_HEADER =
  /^(host|authorization|cookie|accept|connection|upgrade|te|expect|forwarded|content-.*|transfer-.*|proxy-.*|x-(forwarded|original|rewrite)-.*|x-(http-)?method.*)$/i;

const parameterSchema = z.looseObject({
  name: z.coerce.string(),
  in: z.enum(["path", "query", "header", "cookie", "body", "formData"]),
  required: z.boolean().optional(),
  style: z.string().optional(),
  explode: z.boolean().optional(),
  collectionFormat: z.string().optional(),
});

export interface Parameter extends Pick<z.output<typeof parameterSchema>, "name" | "in" | "style"> {
  /** What the model calls it. */
  argument: string;
  required: boolean;
  schema: Table;
  /** Set when the value travels as JSON. */
  mediaType?: string;
  /** Joins a list's items. Without one, the name is repeated. */
  separator?: string;
}

export interface Operation {
  name: string;
  method: string;
  path: string;
  description: string;
  parameters: Parameter[];
}

function resolve(document: Table, node: unknown, seen: string[] = []): Table {
  const { $ref, ...rest } = tableOf(node);
  if (typeof $ref !== "string") return rest;
  if (seen.includes($ref)) throw new Error(`${$ref} refers to itself`);
  return { ...resolve(document, lookUp(document, $ref), [...seen, $ref]), ...rest };
}

function listOperations(document: Table) {
  return Object.entries(tableOf(document.paths)).flatMap(([path, written]) => {
    let item = tableOf(written);
    try {
      item = resolve(document, item);
    } catch {
      // A path kept in another document must not cost the others. Choosing it is reported as unknown.
    }
    return METHODS.filter((method) => item[method]).map((method) => {
      const fields = tableOf(item[method]);
      const route = `${method.toUpperCase()} ${path}`;
      return { method, path, item, fields, route, id: fields.operationId ? String(fields.operationId) : undefined };
    });
  });
}

/** Throws when `chosen` is not in the document or cannot be called. The model never sets `fixedHeaders`. */
export function findOperation(document: Table, chosen: string, fixedHeaders: string[]): Operation {
  const all = listOperations(document);
  const asRoute = chosen.trim().replace(/^(\w+)\s+/, (_all, method: string) => `${method.toUpperCase()} `);
  const [found, twin] = all.filter(({ id, route }) => id === chosen || route === asRoute);
  const names = all.flatMap(({ id, route }) => (id ? [id, route] : route));
  if (!found) throw new Error(`the document has no such operation.${didYouMean(chosen, names)}`);
  if (twin) throw new Error(`both "${found.route}" and "${twin.route}" have this id; write one of those instead`);
  const { method, path, item, fields, route, id } = found;
  if (!/^\/[^?#\\]*$/.test(path)) throw new Error("its path must start with / and have no ?, # or \\");

  const declared = [item.parameters ?? [], fields.parameters ?? []].flat().map((node) => resolve(document, node));
  if (fields.requestBody) declared.push({ ...resolve(document, fields.requestBody), name: "body", in: "body" });
  const isFixed = (name: string) =>
    RESERVED_HEADER.test(name) || fixedHeaders.some((fixed) => fixed.toLowerCase() === name.toLowerCase());
  // An operation's own parameter replaces its path's.
  const distinct = new Map(declared.map((node) => [`${node.in} ${node.name}`, parameterSchema.parse(node)]));
  const parameters: Parameter[] = [];
  for (const written of distinct.values()) {
    if (written.in === "cookie" || (written.in === "header" && isFixed(written.name))) continue;
    const parameter = readParameter(document, written);
    while (parameters.some(({ argument }) => argument === parameter.argument)) parameter.argument += "_";
    parameters.push(parameter);
  }
  for (const [, name] of path.matchAll(/\{(.*?)\}/g)) {
    if (!distinct.has(`path ${name}`)) throw new Error(`the document does not describe the path parameter ${name}`);
  }
  const words = [route, fields.summary, fields.description].filter((part) => typeof part === "string");
  const name = id ?? `${method}${path.replace(/[{}]/g, "").replaceAll("/", "_")}`;
  return { name, method: method.toUpperCase(), path, description: words.join("\n").trim(), parameters };
}

const SEPARATORS: Record<string, string> = { spaceDelimited: " ", ssv: " ", pipeDelimited: "|", pipes: "|", tsv: "\t" };

function readParameter(document: Table, written: z.output<typeof parameterSchema>): Parameter {
  const { name, in: place, style, description } = written;
  const content = tableOf(written.content);
  const jsonType = Object.keys(content).find((type) => /^application\/([\w.-]+\+)?json|^\*\/\*$/.test(type));
  if (place === "formData" || (written.content && !jsonType)) throw new Error(`${name} is not sent as JSON`);
  if (style === "matrix" || style === "label") throw new Error(`the ${style} style of ${name} is not supported`);
  // Swagger 2.0 puts a schema's keywords on the parameter itself.
  const schema = mendSchema(jsonType ? tableOf(content[jsonType]).schema : (written.schema ?? written), document);
  const explodes = document.swagger
    ? written.collectionFormat === "multi"
    : (written.explode ?? (style ?? "form") === "form");
  return {
    name,
    in: place,
    style,
    argument: place === "body" ? "body" : name.replace(/[^\w.-]/g, "_").slice(0, 60),
    required: place === "path" || written.required === true,
    schema: typeof description === "string" ? { ...schema, description } : schema,
    mediaType: (jsonType ?? (place === "body" ? "*/*" : undefined))?.replace("*/*", "application/json"),
    separator: explodes ? undefined : (SEPARATORS[style ?? written.collectionFormat ?? ""] ?? ","),
  };
}
