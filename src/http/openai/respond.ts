import type { FastifyReply } from "fastify";
import { type Send, streamEvents, whenClosed } from "../../../core/http/sse.ts";
import type { RunEvent } from "../../../gateway/api/follow.ts";
import type { ApiRun } from "../../../gateway/api/runs.ts";
import type { Question } from "../../../gateway/api/start.ts";
import { type Answer, ask, type OpenAiReception } from "./answer.ts";
import { asFailure, type Failure } from "./failure.ts";
import type { Common } from "./parameters.ts";

/** How one endpoint words an answer. */
export interface Dialect {
  whole(answer: Answer): object;
  /** Sends the stream's opening. */
  open(send: Send): {
    text(delta: string): void;
    /** Data of our own, in an event that clients which do not know it pass over. */
    extra(dutyroom: RunEvent): void;
    end(answer: Answer): void;
    fail(failure: Failure): void;
  };
}

export async function respond(
  apiIntake: OpenAiReception,
  reply: FastifyReply,
  { stream, dutyroom }: Common,
  question: Question,
  dialectFor: (run: ApiRun) => Dialect,
): Promise<FastifyReply> {
  const signal = whenClosed(reply);
  const connection = { signal, keepsRunning: dutyroom?.keep_running };
  const { run, answer } = await ask(apiIntake, question);
  const dialect = dialectFor(run);
  const failure = (error: unknown) => asFailure(apiIntake.runtime, error, signal.aborted);
  // JSON has no room for a request for approval, so that comes as data unasked.
  const isWanted = ({ kind }: RunEvent) => dutyroom?.events || (kind === "approval" && question.client?.answerSchema);
  // OpenAI's clients would otherwise try again by themselves, and so run the tools again.
  reply.headers({ "x-run-id": run.id, "x-should-retry": "false" });

  if (stream) {
    return streamEvents(reply, (send) => {
      const { text, extra, end, fail } = dialect.open(send);
      const onEvent = (event: RunEvent) => isWanted(event) && extra(event);
      return answer({ ...connection, onText: text, onEvent }).then(end, (error) => fail(failure(error)));
    });
  }
  const events: RunEvent[] = [];
  try {
    const whole = dialect.whole(
      await answer({ ...connection, onEvent: (event) => isWanted(event) && events.push(event) }),
    );
    return reply.send({ ...whole, ...((dutyroom?.events || events.length > 0) && { dutyroom: { events } }) });
  } catch (error) {
    const { status, body } = failure(error);
    return reply.status(status).send({ error: body });
  }
}
