import { isTable, tableOf } from "../../../core/config/table.ts";
import type { ToolArgs } from "../../../core/tools/tool.ts";
import type { Operation, Parameter } from "./operations.ts";

interface ApiRequest {
  /** The path and query, to follow the base URL. */
  target: string;
  headers: Record<string, string>;
  body?: string;
}

const spell = (value: unknown): string => (typeof value === "string" ? value : JSON.stringify(value));

const asText = ({ mediaType }: Parameter, value: unknown): string =>
  mediaType ? JSON.stringify(value) : [value].flat().map(spell).join(",");

function pathSegment(parameter: Parameter, value: unknown): string {
  const text = asText(parameter, value);
  // Encoding is not enough: many proxies decode %2F and resolve dots before they route.
  if (value === null || /^\.{0,2}(;|$)|[/\\\p{Cc}]/u.test(text)) {
    throw new Error(`${parameter.argument} must be one path segment: not empty, . or .., and with no slash`);
  }
  return encodeURIComponent(text);
}

function headerValue(parameter: Parameter, value: unknown): string {
  const text = asText(parameter, value);
  if (/[^ -~]/.test(text)) throw new Error(`${parameter.argument} must be one line of ASCII text`);
  return text;
}

function queryPairs(parameter: Parameter, value: unknown): string[][] {
  const { name, argument, mediaType, separator, style, schema } = parameter;
  if (mediaType) return [[name, JSON.stringify(value)]];
  if (!isTable(value)) {
    const items = [value].flat().map(spell);
    return separator ? [[name, items.join(separator)]] : items.map((item) => [name, item]);
  }
  const fields = Object.entries(value).map(([key, item]) => [key, spell(item)] as const);
  if (style === "deepObject") return fields.map(([key, item]) => [`${name}[${key}]`, item]);
  if (separator) return [[name, fields.flat().join(separator)]];
  // Each field becomes a parameter of its own, so a free choice of them could add any parameter.
  const stray = fields.find(([key]) => !Object.hasOwn(tableOf(schema.properties), key));
  if (stray) throw new Error(`${argument} has no field ${stray[0]}`);
  return fields.map((field) => [...field]);
}

/** Throws for a value that could change anything but its own place in the request. */
export function buildRequest({ path, parameters }: Operation, args: ToolArgs): ApiRequest {
  const request: ApiRequest = { target: path, headers: {} };
  const query: string[][] = [];
  for (const parameter of parameters) {
    const { name, argument, mediaType = "" } = parameter;
    if (!Object.hasOwn(args, argument)) continue;
    const value = args[argument];
    if (parameter.in === "path") request.target = request.target.replaceAll(`{${name}}`, pathSegment(parameter, value));
    else if (parameter.in === "body") {
      request.body = JSON.stringify(value);
      request.headers["content-type"] = mediaType;
    } else if (value === null) continue;
    else if (parameter.in === "header") request.headers[name] = headerValue(parameter, value);
    else query.push(...queryPairs(parameter, value));
  }
  if (/\/(\.|%2e){1,2}(\/|$)/i.test(request.target)) throw new Error("the path must have no . or .. segment");
  if (query.length > 0) request.target += `?${query.map((pair) => pair.map(encodeURIComponent).join("=")).join("&")}`;
  return request;
}
