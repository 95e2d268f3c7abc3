import type { FileHandle } from "node:fs/promises";
import { pipeline } from "node:stream";
import { createGunzip } from "node:zlib";
import { z } from "zod";
import { describeError, UsageError } from "../util/errors.ts";
import { parseJson } from "../util/json.ts";
import { chunksOf } from "./file.ts";

export const FORMAT = { format: "dutyroom-backup", version: 2 } as const;

/** What every version of the format starts with. */
const stampSchema = z.object({ format: z.literal(FORMAT.format), version: z.int(), release: z.string() });

const headerSchema = stampSchema.extend({
  createdAt: z.iso.datetime(),
  /** How many had run. Each release only appends to them, so the count names the schema. */
  migrations: z.int().positive(),
  audit: z.object({
    keyId: z.string().nullable(),
    /** Only in version 1. */
    key: z.string().optional(),
    anchor: z.string().optional(),
  }),
});
const tableSchema = z.object({ table: z.string(), columns: z.array(z.string()).min(1) });
const endSchema = z.object({ sequences: z.record(z.string(), z.string().nullable()), rows: z.int() });
const markSchema = z.union([tableSchema, endSchema]);

export type Header = z.output<typeof headerSchema>;
export type TableStart = z.output<typeof tableSchema>;
export type End = z.output<typeof endSchema>;

/** A row stays the JSON text that it was written as, since only the database reads it. */
type Part = Header | TableStart | string | End;

const notABackup = () =>
  new UsageError("This is not a Dutyroom backup. Give a file that dutyroom backup wrote, as it is.");
const damaged = (cause: string) =>
  new UsageError(`The backup is cut short or damaged (${cause}). Copy it again, or use an earlier one.`);

/** Splits at line feeds only. Node's own reader also splits at U+2028, which a message may hold. */
async function* linesOf(file: FileHandle): AsyncGenerator<string> {
  // Errors reach the loop below.
  const text = pipeline(chunksOf(file), createGunzip({ chunkSize: 256 * 1024 }), () => {}).setEncoding("utf8");
  let begun = "";
  try {
    for await (const chunk of text as AsyncIterable<string>) {
      const lines = chunk.split("\n");
      lines[0] = begun + lines[0];
      begun = lines.pop() ?? "";
      yield* lines;
    }
  } catch (error) {
    const cause = describeError(error);
    throw cause === "incorrect header check" ? notABackup() : damaged(cause);
  }
}

function headerIn(line: string): Header {
  const json = parseJson(line);
  const stamp = stampSchema.safeParse(json).data;
  if (!stamp) throw notABackup();
  if (stamp.version > FORMAT.version) {
    throw new UsageError(
      `The backup has format ${stamp.version}, and this program reads up to ${FORMAT.version}. Upgrade to Dutyroom ${stamp.release} or later.`,
    );
  }
  const header = headerSchema.safeParse(json).data;
  if (!header) throw damaged("its first line is incomplete");
  return header;
}

/** Ends without an error only if the file is whole: gzip's checksum holds, and the last line counts the rows. */
export async function* partsOf(file: FileHandle): AsyncGenerator<Part> {
  let last: Exclude<Part, string> | undefined;
  let rows = 0;
  for await (const line of linesOf(file)) {
    if (last && "table" in last && line.startsWith("[")) {
      rows++;
      yield line;
      continue;
    }
    last = last ? markSchema.safeParse(parseJson(line)).data : headerIn(line);
    if (!last) throw damaged("a line is unreadable");
    yield last;
  }
  if (!last) throw notABackup();
  if (!("rows" in last)) throw damaged("its last line is missing");
  if (last.rows !== rows) throw damaged(`it has ${rows} of ${last.rows} rows`);
}

export type Summary = Header & { rows: number };

/** Reads the whole file, and throws if anything is wrong with it. */
export async function checkBackup(file: FileHandle): Promise<Summary> {
  let header: Header | undefined;
  let rows = 0;
  for await (const part of partsOf(file)) {
    if (typeof part === "string") rows++;
    else if ("format" in part) header = part;
  }
  if (!header) throw notABackup();
  return { ...header, rows };
}
