import { Readable } from "node:stream";
import { wholeLinesOf } from "../../core/net/lines.ts";
import { describeError, UsageError } from "../../core/util/errors.ts";
import { loadSettings } from "../config.ts";
import { findServer, readCard, type ServerCard } from "./local-server.ts";
import { printable } from "./terminal.ts";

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
    return (await (await this.request(path, body)).json()) as Body;
  }

  /** Waits for as long as the server takes to make them, where `fetch` would give up after five minutes. */
  async bytes(path: string, body?: object): Promise<Readable> {
    const { Agent } = await import("undici");
    const dispatcher = new Agent({ headersTimeout: 0 }) as unknown as RequestInit["dispatcher"];
    return Readable.from((await this.request(path, body, { dispatcher })).body ?? []);
  }

  async *lines<Line>(path: string): AsyncGenerator<Line> {
    for await (const line of linesOf(await this.request(path))) yield JSON.parse(line) as Line;
  }

  /** The data of server-sent events. */
  async *events<Event>(path: string, signal: AbortSignal): AsyncGenerator<Event> {
    for await (const line of linesOf(await this.request(path, undefined, { signal }))) {
      if (line.startsWith("data: ")) yield JSON.parse(line.slice("data: ".length)) as Event;
    }
  }

  /** Throws a refusal in the server's own words. */
  async request(path: string, body?: object, how: Pick<RequestInit, "signal" | "dispatcher"> = {}): Promise<Response> {
    if (this.#dataDir) this.card = (await readCard(this.#dataDir)) ?? this.card;
    const { url, key } = this.card;
    const headers = { authorization: `Bearer ${key}`, "content-type": "application/json" };
    const request = body ? { method: "POST", headers, body: JSON.stringify(body) } : { headers };
    const response = await fetch(`${url}${path}`, { ...request, ...how }).catch((error) => {
      throw unreachable(url, error);
    });
    if (!response.ok) throw await refusalIn(response.json(), url, response.status);
    return response;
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

export async function refusalIn(body: Promise<unknown>, url: string, status?: number): Promise<Error> {
  const refusal = (await body.catch(() => undefined)) as { error?: { message?: string } } | undefined;
  return new Refused(printable(refusal?.error?.message ?? `${url} answered ${status}.`), status);
}

export async function* linesOf(response: Response): AsyncGenerator<string> {
  try {
    yield* wholeLinesOf(response);
  } catch (cause) {
    throw new Error("The connection to Dutyroom broke. What it went on to do is in `dutyroom mirror replay`", {
      cause,
    });
  }
}

/** Uses the server named by DUTYROOM_URL, else the one on the data folder, else one started just for `work`. */
export async function withClient(
  configFile: string | undefined,
  work: (client: Client) => Promise<void>,
): Promise<void> {
  const { DUTYROOM_URL: url, DUTYROOM_API_KEY, DUTYROOM_ADMIN_TOKEN } = process.env;
  if (url) {
    if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) {
      throw new UsageError("DUTYROOM_URL must be a whole address, such as https://dutyroom.example.com.");
    }
    const key = DUTYROOM_API_KEY ?? DUTYROOM_ADMIN_TOKEN;
    if (!key) throw new UsageError("DUTYROOM_URL is set, so set DUTYROOM_API_KEY to a key of that server.");
    return work(new Client({ url: url.replace(/\/+$/, ""), key }));
  }
  const settings = await loadSettings(configFile);
  const running = await findServer(settings.config.server.data_dir);
  if (running) return work(new Client(running, settings.config.server.data_dir));

  const { startApp } = await import("../app.ts");
  const server = { ...settings.config.server, host: "127.0.0.1", port: 0, log_level: "error" as const };
  const app = await startApp({ ...settings, config: { ...settings.config, server } }, { role: "visitor" });
  await work(new Client({ url: app.url ?? "", key: app.keys.localKey })).finally(app.stop);
}
