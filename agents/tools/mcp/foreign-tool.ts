import { createHash } from "node:crypto";
import { z } from "zod";
import type { Table } from "../../../core/config/table.ts";
import type { Tool, ToolArgs } from "../../../core/tools/tool.ts";
import { matchesGlob } from "../../../core/util/glob.ts";
import { type SchemaCheck, schemaCompiler } from "../../../core/util/json-schema.ts";
import { plainObjectSchema } from "./schema.ts";

const LONGEST_NAME = 64;
const HASH_LENGTH = 8;
const LONGEST_STEM = LONGEST_NAME - HASH_LENGTH - 1;

export const LONGEST_DESCRIPTION = 1024;

const namePrefix = (sourceId: string): string => `${sourceId}__`.slice(0, LONGEST_STEM);

export function mayMatchToolOf(sourceId: string, glob: string): boolean {
  const prefix = namePrefix(sourceId);
  return glob.startsWith(prefix) || matchesGlob(glob.replace(/\*.*/, "*"), prefix);
}

/** Depends on nothing but its arguments, so that an approval names the same tool on every worker, at any time. */
export function toolName(sourceId: string, name: string): string {
  const plain = `${sourceId}__${name}`;
  const splitsOneWay = plain.indexOf("__") === sourceId.length;
  if (splitsOneWay && plain.length <= LONGEST_NAME && /^[\w-]+$/.test(plain)) return plain;
  const hash = createHash("sha256").update(`${sourceId} ${name}`).digest("hex").slice(0, HASH_LENGTH);
  return `${plain.replace(/[^\w-]+/g, "_").slice(0, LONGEST_STEM)}_${hash}`;
}

/** From a mended schema. Arguments are checked and never coerced or filled in, so what was approved is what is sent. */
export async function parametersFrom(schema: Table): Promise<Pick<Tool, "parameters" | "jsonSchema">> {
  const jsonSchema = plainObjectSchema(schema);
  const compile = await schemaCompiler();
  let check: SchemaCheck | undefined;
  const parameters = z.custom<ToolArgs>().superRefine((args, context) => {
    // Compiled at the first call, since most of a server's tools are never called.
    check ??= compile({ ...schema, type: "object" });
    const problem = check(args);
    if (problem) context.addIssue(problem);
  });
  return { parameters, jsonSchema };
}

/** Whether a name or glob has the form of a plugin's tool or agent, which may be enabled at any time. */
export const mayBeOfPlugin = (glob: string): boolean => /^[a-z\d-]+(_[\w*-]+__|:)/.test(glob);
