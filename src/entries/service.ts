import { z } from "zod";
import type { Directory } from "../../core/chat/directory.ts";
import type { Actor } from "../../core/chat/roles.ts";
import type { Layer } from "../../core/config/layers.ts";
import type { Problem } from "../../core/config/problems.ts";
import type { Table } from "../../core/config/table.ts";
import type { Judged } from "./in-effect.ts";

const keys = z.array(z.string());

const processSchema = z.object({
  name: z.string().describe("Its role, host and process id"),
  state: z
    .enum(["applied", "differs", "refused", "silent"])
    .describe("`differs`: it applied other files. `refused`: it kept its earlier ones. `silent`: it has not answered"),
  differsIn: keys.describe("The sections that its files have otherwise"),
  problem: z.string().nullable().describe("Why it refused"),
  needsRestart: keys,
});

export const statusSchema = z.object({
  needsRestart: keys.describe("The keys that differ from what is running, and are read only at the start"),
  problems: z.array(z.string()).describe("What is wrong with stored entries, and what could not follow the config"),
  warnings: z.array(z.string()),
  others: z.array(processSchema).describe("The other processes of a cluster"),
});

export const reloadedSchema = statusSchema.extend({ changed: keys.describe("The keys that took effect") });

export type OtherProcess = z.output<typeof processSchema>;
export type Status = z.output<typeof statusSchema>;
export type Reloaded = z.output<typeof reloadedSchema>;

/** What the routes need of the running config. They cannot know its type, which follows from the list of features. */
export interface Live {
  /** Throws a `UsageError` if the files are wrong. Nothing has changed then. */
  reload(by: Actor): Promise<Reloaded>;
  status(): Promise<Status>;
  /** What would follow if these parsed sections replaced those in effect. Nothing changes. */
  preview(sections: Table): { directory: Directory; problems: Problem[] };
  /** Takes on whatever was changed elsewhere. `written` has the files' entries and the stored ones that are in effect. */
  catchUp(): Promise<{ config: Table; written: Table; layers: Layer[]; stored: Judged[] }>;
}
