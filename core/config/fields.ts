import { homedir } from "node:os";
import { z } from "zod";
import { parseDuration } from "../util/clock.ts";
import { BACKSLASH_REMEDY, expandHome } from "./paths.ts";

/** Fields that the loader treats specially. A mark survives `.describe()` and added checks. */
export const fieldMarks = z.registry<{ kind: "secret" | "path" }>();

/** The loader gives such a key an `_env` twin, and hands its value to the redactor. */
export function secret<Schema extends z.ZodType<string>>(schema: Schema): Schema {
  const marked = schema.clone();
  fieldMarks.add(marked, { kind: "secret" });
  return marked;
}

export const text = z.string().min(1, "must not be empty");

/** The loader resolves it against the project folder of the file that set it. Give it a default with `.prefault`. */
export const filePath = text
  // In double quotes, "C:\temp\new" is valid TOML that holds a tab and a line break.
  .regex(/^\P{Cc}*$/u, `has a backslash that was read as an escape. ${BACKSLASH_REMEDY}`)
  .transform((path) => expandHome(path, homedir()));
fieldMarks.add(filePath, { kind: "path" });

export const httpUrl = z.url({ protocol: /^https?$/, error: "must be a URL that starts with http:// or https://" });

export const webSocketUrl = z.url({ protocol: /^wss?$/, error: "must be a URL that starts with ws:// or wss://" });

/** A URL that paths are appended to. */
export const baseUrl = httpUrl.transform((url) => url.replace(/\/+$/, ""));

/** A platform's id. People leave numeric ones unquoted, and some exceed 2^53. */
export const platformId = z.union([text, z.int(), z.bigint()], "must be an id, as text or digits").transform(String);

/** Written as "30s", read as milliseconds. Give it a default with `.prefault("30s")`. */
export const duration = z.string('must be a duration in quotes, such as "30s"').transform((value, context) => {
  const ms = parseDuration(value);
  if (ms) return ms;
  context.addIssue('must be a duration above zero, such as "30s", "5m" or "1h30m"');
  return z.NEVER;
});

/** `[section.ID]` tables. An id appears in URLs, targets and tool names, hence the narrow alphabet. */
export const tablesOf = <Entry extends z.ZodType>(entry: Entry) =>
  z.record(z.string().regex(/^[\w-]+$/, "use only letters, digits, _ and - in this name"), entry).default({});

function isTimeZone(name: string): boolean {
  // Intl takes CST for Chicago and BST for Dhaka.
  if (/^(?!GMT)[a-z]{2}T$/i.test(name)) return false;
  try {
    return /^[a-z]/i.test(new Intl.DateTimeFormat("en", { timeZone: name }).resolvedOptions().timeZone);
  } catch {
    return false;
  }
}

/** A name and never an offset, which would be wrong for half the year. */
export const timeZone = text.refine(isTimeZone, 'must be the name of a time zone, such as "Asia/Shanghai" or "UTC"');

/** What these sections of the config file hold, once it is read. */
export type ConfigOf<Sections extends z.ZodRawShape> = z.output<z.ZodObject<Sections>>;
