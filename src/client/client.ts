import type { IncomingMessage } from "node:http";
import { json } from "node:stream/consumers";
import { createParser } from "eventsource-parser";
import { wholeLinesOf } from "../../core/net/bodies.ts";
import { describeError } from "../../core/util/errors.ts";
import { printable } from "../terminal.ts";
import { readCard } from "./local-server.ts";
import { type Sending, type ServerCard, send } from "./send.ts";

/** The command line's way to a server. It never opens a running server's database itself. */
export class Client {
  card: ServerCard;
  readonly #dataDir: string | undefined;

  /** With a `dataDir`, it finds the server there again after a restart, which changes the key and maybe the port. */
  constructor(card: ServerCard, dataDir?: string) {
    this.card = card;
    this.#dataDir = dataDir;
  }

  async json<Body>(path: string, body?: object): Promise<Body> {
    return (await json(await this.request(path, { body }))) as Body;
  }

  async *lines<Line>(path: string): AsyncGenerator<Line> {
    yield* linesOf<Line>(await this.request(path));
  }

  async *events<Event>(path: string, signal: AbortSignal): AsyncGenerator<Event> {
    yield* eventsOf<Event>(await this.request(path, { signal }));
  }

  /** Throws a refusal in the server's own words. */
  async request(path: string, sending?: Sending): Promise<IncomingMessage> {
    if (this.#dataDir) this.card = (await readCard(this.#dataDir)) ?? this.card;
    const { url } = this.card;
    const answer = await send(this.card, path, sending).catch((error) => {
      throw unreachable(url, error);
    });
    if ((answer.statusCode ?? 0) >= 300) throw await refusalIn(answer, url);
    return answer;
  }
}

export const unreachable = (url: string, error: unknown): Error =>
  new Error(`Cannot reach Dutyroom at ${url} (${describeError(error)}). Is it running?`);

export class Refused extends Error {
  readonly status: number | undefined;

  constructor(message: string, status: number | undefined) {
    super(message);
    this.status = status;
  }
}

export async function refusalIn(answer: IncomingMessage, url: string): Promise<Error> {
  const refusal = (await json(answer).catch(() => undefined)) as { error?: { message?: string } } | undefined;
  return new Refused(printable(refusal?.error?.message ?? `${url} answered ${answer.statusCode}.`), answer.statusCode);
}

async function* unbroken(answer: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  try {
    yield* answer;
  } catch (cause) {
    throw new Error("The connection to Dutyroom broke. What it went on to do is in `dutyroom mirror replay`", {
      cause,
    });
  }
}

export async function* linesOf<Line>(answer: AsyncIterable<Uint8Array>): AsyncGenerator<Line> {
  for await (const line of wholeLinesOf(unbroken(answer))) yield JSON.parse(line);
}

/** The data of server-sent events. */
export async function* eventsOf<Event>(answer: AsyncIterable<Uint8Array>): AsyncGenerator<Event> {
  const decoder = new TextDecoder();
  const events: Event[] = [];
  const parser = createParser({ onEvent: ({ data }) => events.push(JSON.parse(data)) });
  for await (const bytes of unbroken(answer)) {
    parser.feed(decoder.decode(bytes, { stream: true }));
    yield* events.splice(0);
  }
}
