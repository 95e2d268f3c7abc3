import { PassThrough, type Readable } from "node:stream";
import type { FastifyReply } from "fastify";
import { SECOND_MS } from "../util/clock.ts";

/** Well inside the minute after which proxies commonly hang up. */
export const KEEP_ALIVE_MS = 10 * SECOND_MS;

const MOST_WAITING_BYTES = 4 * 2 ** 20;

export type Send = (...event: Parameters<typeof frameOf>) => void;

export function frameOf(data: object | string, { event, id }: { event?: string; id?: string | number } = {}): string {
  const json = typeof data === "string" ? data : JSON.stringify(data);
  return `${event ? `event: ${event}\n` : ""}${id ? `id: ${id}\n` : ""}data: ${json}\n\n`;
}

/** With the headers that keep a proxy from holding frames back. */
export const sendFrames = (reply: FastifyReply, frames: Readable): FastifyReply =>
  reply
    .type("text/event-stream; charset=utf-8")
    .headers({ "cache-control": "no-store, no-transform", "x-accel-buffering": "no" })
    .send(frames);

/** Aborts when the client has gone, or has its whole answer. */
export function whenClosed({ raw }: FastifyReply): AbortSignal {
  const closed = new AbortController();
  if (raw.destroyed) closed.abort();
  raw.on("close", () => closed.abort());
  return closed.signal;
}

/** The body of an answer whose source cannot wait, such as a run. A client that falls too far behind is hung up on. */
export function liveBody(reply: FastifyReply) {
  const body = new PassThrough();
  function write(text: string): void {
    if (body.writableLength > MOST_WAITING_BYTES) reply.raw.destroy();
    else body.write(text);
  }
  return { body, write };
}

/** Answers with server-sent events for as long as `work` lasts. It must report its own failure. */
export function streamEvents(reply: FastifyReply, work: (send: Send) => Promise<void>): FastifyReply {
  const { body, write } = liveBody(reply);
  const keepAlive = () => write(": keep-alive\n\n");
  const timer = setInterval(keepAlive, KEEP_ALIVE_MS);
  void work((...event) => write(frameOf(...event))).finally(() => {
    clearInterval(timer);
    body.end();
  });
  // The headers go out with the first bytes.
  if (body.readableLength === 0) keepAlive();
  return sendFrames(reply, body);
}
