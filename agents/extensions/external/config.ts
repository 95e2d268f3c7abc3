import { z } from "zod";
import { type ConfigOf, duration, filePath, secret, text, webSocketUrl } from "../../../core/config/fields.ts";
import { commandLike, variableKeys } from "../../toolbox/variables.ts";

const acpSchema = z
  .strictObject({
    command: commandLike('["gemini", "--acp"]').optional().describe("The program and its arguments"),
    ...variableKeys,
    url: webSocketUrl.optional().describe("The address of a remote agent"),
    token: secret(text).optional().describe("Sent to a remote agent as a Bearer token"),
    cwd: filePath.describe("The folder that the agent works in, on its own machine"),
    auth_method: text.optional().describe("The id of the agent's way to sign in, if it must be told"),
    mode: text.optional().describe("The id of the agent's mode for each session. Default: its own"),
    min_role: z.enum(["viewer", "operator", "admin"]).default("operator").describe("Who may give it work"),
    max_processes: z.int().positive().default(4).describe("Processes or connections on one worker"),
    idle_timeout: duration.prefault("10m").describe("When an unused one is closed"),
    start_timeout: duration.prefault("1m").describe("How long it may take to start"),
  })
  .superRefine((acp, context) => {
    const refuse = (key: string, message: string) => context.addIssue({ code: "custom", path: [key], message });
    if (Boolean(acp.command) === Boolean(acp.url)) return refuse("command", "set either command or url");
    if (acp.command && acp.token) refuse("token", "needs url; give a program its key under secrets");
    for (const key of ["env", "secrets", "pass_variables"] as const) {
      if (acp.url && Object.keys(acp[key]).length > 0) refuse(key, "needs command, not url");
    }
  });

export type AcpSettings = z.output<typeof acpSchema>;

/** Keys of an `[agents.*]` table. */
export const externalAgentKeys = {
  acp: acpSchema.optional().describe("Makes it an external agent, which speaks the Agent Client Protocol"),
};

declare module "../../roster/config.ts" {
  interface AgentSettings extends ConfigOf<typeof externalAgentKeys> {}
}
