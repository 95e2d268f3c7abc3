import { z } from "zod";
import type { Actor } from "../../../core/chat/roles.ts";
import { KEEP_ALIVE_MS, liveBody, whenClosed } from "../../../core/http/sse.ts";
import { describeError, Refusal } from "../../../core/util/errors.ts";
import { followRun, type RunEvent } from "../../../gateway/api/follow.ts";
import type { Reply } from "../../../gateway/api/reply.ts";
import { type Question, startRun } from "../../../gateway/api/start.ts";
import type { Routes, Services } from "../api.ts";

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

export const replySchema = z.object({
  id: z.string(),
  sessionId: z.string().nullable(),
  kind: z.string(),
  text: z.string(),
  ending: z.enum(["answered", "no_model", "limit", "cancelled", "failed"]).optional(),
});

export function questionOf({ crew }: Services, actor: Actor, said: z.output<typeof saidSchema>): Question {
  if (said.agent !== undefined && !crew.agents.has(said.agent)) {
    const known = [...crew.agents.keys()].join(", ");
    throw new Refusal(404, "no_such_agent", `There is no agent named ${said.agent}. Choose one of: ${known}.`);
  }
  const attachments = said.attachments.map(({ name, base64 }) => ({ name, bytes: Buffer.from(base64, "base64") }));
  return { ...said, actor, attachments };
}

/** Base64 takes four bytes for three. */
export const bodyLimitWithUploads = ({ config }: Services): number =>
  config.server.max_body_bytes + Math.ceil((config.delivery.max_attachment_bytes * 4) / 3);

export type StreamLine = { progress: RunEvent } | { reply: Reply } | { error: { message: string } };

export const messageRoutes: Routes = async (server, services) => {
  const { runtime, gateway } = services;
  const schema = {
    summary: "Say something and wait for the reply",
    tags: ["Runs"],
    body: saidSchema.extend({ stream: z.boolean().default(false).describe("Answer with NDJSON as the run goes") }),
    response: { 200: replySchema },
  };
  const options = { config: { role: "viewer" as const }, bodyLimit: bodyLimitWithUploads(services), schema };
  server.post("/api/messages", options, async ({ body, actor }, reply) => {
    const signal = whenClosed(reply);
    const run = await startRun(runtime, gateway, questionOf(services, actor, body));
    reply.header("x-run-id", run.id);
    if (!body.stream) return (await followRun(runtime, run, { signal })).reply;

    const lines = liveBody(reply);
    const write = (line: StreamLine) => lines.write(`${JSON.stringify(line)}\n`);
    const keepAlive = setInterval(() => write({ progress: { kind: "text", delta: "" } }), KEEP_ALIVE_MS);
    followRun(runtime, run, { signal, onEvent: (progress) => write({ progress }) })
      .then(
        (ended) => write({ reply: ended.reply }),
        (error) => write({ error: { message: runtime.redact(describeError(error)) } }),
      )
      .finally(() => {
        clearInterval(keepAlive);
        lines.body.end();
      });
    // Sends the headers now, so that a run which is still queued can be stopped by its id.
    write({ progress: { kind: "restart" } });
    return reply.type("application/x-ndjson").send(lines.body as never);
  });
};
