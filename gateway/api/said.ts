import { z } from "zod";
import type { Actor } from "../../core/chat/roles.ts";
import type { Runtime } from "../../core/runtime/runtime.ts";
import { Refusal } from "../../core/util/errors.ts";
import type { Gateway } from "../gateway.ts";
import type { Question } from "./start.ts";
/** What an API needs in order to take its clients' messages in. */
export interface ApiIntake {
  runtime: Runtime;
  gateway: Gateway;
  /** By name. Plugins add to them while the process runs. */
  agents: ReadonlyMap<string, unknown>;
  /** In bytes, of a request with uploads. */
  bodyLimit: number;
}

/** Base64 takes four bytes for three. */
export const bodyLimitWithUploads = (maxBodyBytes: number, { maxAttachmentBytes }: Gateway): number =>
  maxBodyBytes + Math.ceil((maxAttachmentBytes * 4) / 3);

export const sessionName = z.string().regex(/^(once\.)?[\w-]{1,100}$/, "use up to 100 letters, digits, _ and -");

export const saidSchema = z.object({
  text: z.string().trim().min(1).describe("A question or a chat command"),
  session: sessionName.default("default").describe("Names a conversation that is private to the key"),
  incident: z.int32().positive().optional().describe("Speaks in this incident's session instead"),
  agent: z.string().optional(),
  attachments: z
    .array(z.object({ name: z.string().min(1), base64: z.base64() }))
    .max(20)
    .default([])
    .describe("Text files and images"),
});

export function questionOf({ agents }: ApiIntake, actor: Actor, said: z.output<typeof saidSchema>): Question {
  if (said.agent !== undefined && !agents.has(said.agent)) {
    const known = [...agents.keys()].join(", ");
    throw new Refusal(404, "no_such_agent", `There is no agent named ${said.agent}. Choose one of: ${known}.`);
  }
  const attachments = said.attachments.map(({ name, base64 }) => ({ name, bytes: Buffer.from(base64, "base64") }));
  return { ...said, actor, attachments };
}
