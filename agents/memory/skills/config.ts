import { statSync } from "node:fs";
import { z } from "zod";
import { filePath } from "../../../core/config/fields.ts";

const isFolder = (path: string) => statSync(path, { throwIfNoEntry: false })?.isDirectory();

export const skillSections = {
  skills: z
    .strictObject({
      folders: z
        .array(filePath)
        .superRefine((folders, context) => {
          for (const path of folders)
            if (!isFolder(path)) context.addIssue(`${path} is not a folder. Create it, or correct the path.`);
        })
        .default([])
        .describe("Folders of your own skills, each a NAME/SKILL.md"),
    })
    .prefault({}),
};
