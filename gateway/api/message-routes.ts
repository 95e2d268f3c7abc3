import { z } from "zod";
import { routesAbout, type Server } from "../../core/http/routes.ts";
import { KEEP_ALIVE_MS, liveBody, whenClosed } from "../../core/http/sse.ts";
import { describeError } from "../../core/util/errors.ts";
import { followRun, type RunEvent } from "./follow.ts";
import { type Reply, replySchema } from "./reply.ts";
import { type ApiIntake, questionOf, saidSchema } from "./said.ts";
import { startRun } from "./start.ts";

const { forViewers } = routesAbout("Runs");

export type StreamLine = { progress: RunEvent } | { reply: Reply } | { error: { message: string } };

export function messageRoutes(server: Server, apiIntake: ApiIntake): void {
  const { runtime, gateway, bodyLimit } = apiIntake;
  const route = forViewers("Say something and wait for the reply", {
    body: saidSchema.extend({ stream: z.boolean().default(false).describe("Answer with NDJSON as the run goes") }),
    response: { 200: replySchema },
  });
  server.post("/api/messages", { ...route, bodyLimit }, async ({ body, actor }, reply) => {
    const signal = whenClosed(reply);
    const run = await startRun(runtime, gateway, questionOf(apiIntake, actor, body));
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
}
