import { setTimeout as delay } from "node:timers/promises";
import type { CallToolResult, Client, Transport } from "@modelcontextprotocol/client";
import { z } from "zod";
import { MARGIN_BYTES, readableEnd } from "../../../core/redact/cut.ts";
import type { Redactor } from "../../../core/redact/redact.ts";
import type { ToolArgs } from "../../../core/tools/tool.ts";
import { formatDuration, MINUTE_MS, SECOND_MS } from "../../../core/util/clock.ts";
import { describeError } from "../../../core/util/errors.ts";
import { keepEnd } from "../../../core/util/process.ts";
import type { Excerpt } from "../../../core/util/text.ts";
import type { ServerSettings } from "./config.ts";

/** Long enough for `npx` to fetch a server. */
const START_TIMEOUT_MS = MINUTE_MS;
const GOODBYE_MS = SECOND_MS;
const MOST_PAGES = 100;
const STDERR_BYTES = 1000;

/** Looser than the SDK's own, which refuses the whole list for one bad tool. */
const toolPage = z.object({ tools: z.array(z.unknown()), nextCursor: z.string().nullish() });

interface Events {
  toolsChanged(): void;
  /** It failed to start or ended by itself. Told once. */
  lost(reason: string): void;
}

/** One life of a server's process, or one session with a remote server. */
export class Connection {
  readonly #settings: ServerSettings;
  readonly #redact: Redactor["redact"];
  readonly #events: Events;
  readonly #client: Promise<Client>;
  readonly #closing = new AbortController();
  #transport?: Transport & { terminateSession?(): Promise<void> };
  #stderr = (): Excerpt => ({ text: "", omittedBytes: 0 });
  #requests = 0;
  #isLost = false;

  constructor(settings: ServerSettings, redact: Redactor["redact"], events: Events) {
    this.#redact = redact;
    this.#settings = settings;
    this.#events = events;
    this.#client = this.#connect();
  }

  get isBusy(): boolean {
    return this.#requests > 0;
  }

  listTools(): Promise<unknown[]> {
    return this.#use(async (client) => {
      const tools: unknown[] = [];
      let cursor: string | undefined;
      for (let pages = 0; pages < MOST_PAGES; pages++) {
        const page = await client.request({ method: "tools/list", params: { cursor } }, toolPage);
        tools.push(...page.tools);
        if (!page.nextCursor) return tools;
        cursor = page.nextCursor;
      }
      throw new Error(`its tool list does not end within ${MOST_PAGES} pages`);
    });
  }

  /** A bare request, sent once: the SDK's `callTool` may repeat a call, or reject the result of one that has run. */
  call(name: string, args: ToolArgs, signal: AbortSignal): Promise<CallToolResult> {
    return this.#use(async (client) => {
      const { ProtocolError, ProtocolErrorCode } = await import("./sdk.bundle.ts");
      // The caller's signal carries the real timeout.
      const options = { signal, timeout: this.#settings.timeout + SECOND_MS };
      try {
        return await client.request({ method: "tools/call", params: { name, arguments: args } }, options);
      } catch (error) {
        if (error instanceof ProtocolError && error.code === ProtocolErrorCode.InvalidParams) {
          return { isError: true, content: [{ type: "text", text: error.message }] };
        }
        if (signal.aborted || error instanceof ProtocolError) throw error;
        this.#lose(error);
        throw new Error(`The call may or may not have taken effect, and was not sent again: ${describeError(error)}`);
      }
    });
  }

  async close(): Promise<void> {
    this.#closing.abort();
    const goodbye = this.#transport?.terminateSession?.().catch(() => {});
    await Promise.race([goodbye, delay(GOODBYE_MS, undefined, { ref: false })]);
    await this.#transport?.close().catch(() => {});
  }

  async #use<T>(work: (client: Client) => Promise<T>): Promise<T> {
    this.#requests++;
    try {
      return await work(await this.#client);
    } finally {
      // Other calls on a lost connection may still be answered.
      if (--this.#requests === 0 && this.#isLost) void this.close();
    }
  }

  #lose(error: unknown): string {
    const lastWords = readableEnd(this.#stderr(), this.#redact, STDERR_BYTES).text.trim();
    const reason = [describeError(error), lastWords].filter(Boolean).join("\nIts last output: ");
    if (!this.#isLost && !this.#closing.signal.aborted) this.#events.lost(reason);
    this.#isLost = true;
    return reason;
  }

  async #connect(): Promise<Client> {
    const { Client, SseError } = await import("./sdk.bundle.ts");
    const client = new Client({ name: "dutyroom", version: "1" });
    client.setNotificationHandler("notifications/tools/list_changed", this.#events.toolsChanged);
    try {
      const transport = await this.#openTransport();
      const { signal } = this.#closing;
      signal.throwIfAborted();
      this.#transport = transport;
      // The SDK sets no limit on the wait for an SSE server's first event.
      const tooLate = delay(START_TIMEOUT_MS, undefined, { ref: false, signal }).then(() => {
        throw new Error(`no answer within ${formatDuration(START_TIMEOUT_MS)}`);
      });
      await Promise.race([client.connect(transport), tooLate]);
    } catch (error) {
      throw new Error(`The server did not start: ${this.#lose(error)}`);
    }
    client.onclose = () => this.#lose("the connection closed");
    client.onerror = (error) => {
      // Left alone, the event stream would reconnect into a session that was never initialised.
      if (!(error instanceof SseError)) return;
      this.#lose(error);
      void this.close();
    };
    return client;
  }

  async #openTransport(): Promise<Transport> {
    const { command, args, env, cwd, url = "", headers, transport } = this.#settings;
    if (command === undefined) {
      const { SSEClientTransport, StreamableHTTPClientTransport } = await import("./sdk.bundle.ts");
      const Remote = transport === "sse" ? SSEClientTransport : StreamableHTTPClientTransport;
      return new Remote(new URL(url), { requestInit: { headers } });
    }
    const { StdioClientTransport } = await import("./sdk.bundle.ts");
    // The SDK adds only PATH, HOME and the like to `env`.
    const stdio = new StdioClientTransport({ command, args, env, cwd, stderr: "pipe" });
    if (stdio.stderr) this.#stderr = keepEnd(stdio.stderr, STDERR_BYTES + MARGIN_BYTES);
    return stdio;
  }
}
