import { z } from "zod";
import { type ConfigOf, duration, filePath } from "../../core/config/fields.ts";
import { MINUTE_MS } from "../../core/util/clock.ts";
import { describeError } from "../../core/util/errors.ts";
import { loadPlaybooks } from "./playbooks/load.ts";

/** Here, so that `config check` finds a wrong playbook before a restart does. */
function checkFiles(folders: string[], context: z.RefinementCtx): void {
  try {
    loadPlaybooks(folders);
  } catch (error) {
    context.addIssue(describeError(error));
  }
}

export const playbookSections = {
  playbooks: z
    .strictObject({
      folders: z
        .array(filePath)
        .superRefine(checkFiles)
        .default([])
        .describe("Folders of your own playbooks, one .toml file each"),
      deadline: duration
        .refine((ms) => ms <= 10 * MINUTE_MS, 'must be at most "10m"')
        .prefault("10s")
        .describe("How long findings wait for their slowest check"),
      look_again_after: duration
        .prefault("3m")
        .describe("How long after findings of less than high confidence the playbooks run again"),
      recheck_after: duration.prefault("3m").describe("How long after an approved write the alert is checked again"),
    })
    .prefault({}),
};

export type PlaybooksConfig = ConfigOf<typeof playbookSections>;
