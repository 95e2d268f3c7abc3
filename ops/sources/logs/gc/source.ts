import { z } from "zod";
import { text } from "../../../../core/config/fields.ts";
import { sourceFields } from "../../../clients/settings.ts";
import { defineSource } from "../../source.ts";
import { pathsField, probeFiles } from "../files/find.ts";
import { gcLogTool } from "./tool.ts";

const schema = z.strictObject({
  type: z.literal("gc_logs"),
  paths: pathsField,
  service: text.optional().describe("Whose JVM writes them. Default: the source's id"),
  ...sourceFields,
});

export const gcLogSource = defineSource({
  types: ["gc_logs"],
  schema,
  probe: probeFiles,
  tools({ sources, runOn, suffix }, clock) {
    const logs = sources.map(({ id, paths, service = id }) => ({ id, paths, service }));
    const tool = gcLogTool(logs, clock);
    return [{ ...tool, name: tool.name + suffix, runOn }];
  },
});
