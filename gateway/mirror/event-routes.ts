import { Readable } from "node:stream";
import type { FastifyRequest } from "fastify";
import { z } from "zod";
import { answerIn, routesAbout, type Server } from "../../core/http/routes.ts";
import { frameOf, KEEP_ALIVE_MS, sendFrames } from "../../core/http/sse.ts";
import type { Runtime } from "../../core/runtime/runtime.ts";
import { SECOND_MS } from "../../core/util/clock.ts";
import { Refusal } from "../../core/util/errors.ts";
import type { Access } from "../access/access.ts";
import { Feed, type News, shownTo } from "./feed.ts";

const { forViewers } = routesAbout("Events");
const RECHECK_KEY_MS = 2 * SECOND_MS;

const seq = z.coerce.number("must be the id of an event").int().min(0).optional();

const route = forViewers("Follow the mirror as server-sent events", {
  description: "Each event's `data` is a MirrorLine and its `id` is the line's `seq`. By default it starts from now.",
  headers: z.looseObject({ "last-event-id": seq }),
  querystring: z.object({
    after: seq.describe("Start after this seq; Last-Event-ID outranks it"),
    types: z.string().optional().describe("Only these types, with commas between"),
  }),
  response: answerIn("text/event-stream"),
});

export function eventRoutes(server: Server, { db, clock, log }: Runtime, authenticate: Access["authenticate"]): void {
  const feed = new Feed(db);
  let closing = false;
  server.addHook("preClose", async () => {
    closing = true;
  });

  /** It reads no faster than the client does, so a slow one holds back nobody and fills no buffer. */
  async function* follow(request: FastifyRequest, start: number, types?: string[]): AsyncGenerator<string> {
    const nowMs = () => clock.now().getTime();
    let { actor } = request;
    let [after, checkedAtMs, wroteAtMs] = [start, nowMs(), nowMs()];
    let news: News | undefined;
    // An id with no data moves the client's position without raising an event.
    yield `retry: ${SECOND_MS}\nid: ${after}\n\n`;
    try {
      while (!closing && !request.socket.destroyed) {
        news = await (news?.isBehind ? feed.read(after) : feed.readOnNextBeat(after));
        if (nowMs() - checkedAtMs >= RECHECK_KEY_MS) {
          ({ actor } = await authenticate(request));
          checkedAtMs = nowMs();
        }
        after = news.entries.at(-1)?.line.seq ?? after;
        const frames = news.entries
          .flatMap((entry) => shownTo(actor, entry) ?? [])
          .filter(({ type }) => types?.includes(type) ?? true)
          .map((line) => frameOf(line, { id: line.seq }));
        if (frames.length === 0 && nowMs() - wroteAtMs < KEEP_ALIVE_MS) continue;
        yield frames.join("") || `: keep-alive\nid: ${after}\n\n`;
        wroteAtMs = nowMs();
      }
    } catch (err) {
      // The client reconnects, and is then told the reason with a true status.
      if (!(err instanceof Refusal)) log.warn({ err }, "An event stream ended early; its client can resume");
    }
  }

  server.get("/api/events", { ...route, exposeHeadRoute: false }, async (request, reply) => {
    const { after, types } = request.query;
    const latest = await feed.latestSeq();
    // A position beyond the end is from before a backup was restored.
    const start = Math.min(request.headers["last-event-id"] ?? after ?? latest, latest);
    const frames = Readable.from(follow(request, start, types ? types.split(",") : undefined), { objectMode: false });
    return sendFrames(reply.header("connection", "close"), frames);
  });
}
