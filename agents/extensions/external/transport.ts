import { spawn } from "node:child_process";
import { once } from "node:events";
import { hostname } from "node:os";
import { Readable, Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import type { Stream } from "@agentclientprotocol/sdk";
import { keepAlive } from "../../../core/net/heartbeat.ts";
import { MARGIN_BYTES, readableEnd } from "../../../core/redact/cut.ts";
import type { Redactor } from "../../../core/redact/redact.ts";
import { keepEnd, killGroup, whyNotStarted } from "../../../core/util/process.ts";
import { environmentOf } from "../../toolbox/variables.ts";
import type { AcpSettings } from "./config.ts";

const STDERR_BYTES = 4000;
const LAST_WORDS_MS = 200;

export interface Transport {
  stream: Stream;
  /** The machine that the agent is on. */
  host: string;
  /** Resolves, with the reason, once the other side has gone. */
  gone: Promise<string>;
  end(): void;
}

export const openTransport = (acp: AcpSettings, redact: Redactor["redact"]): Promise<Transport> =>
  acp.url ? dial(acp.url, acp) : launch(acp, redact);

async function launch(acp: AcpSettings, redact: Redactor["redact"]): Promise<Transport> {
  const { ndJsonStream } = await import("@agentclientprotocol/sdk");
  const [program = "", ...args] = acp.command ?? [];
  // Detached, it leads a process group, so that one kill reaches the commands that it runs too.
  const child = spawn(program, args, { env: environmentOf(acp), cwd: acp.cwd, detached: process.platform !== "win32" });
  await once(child, "spawn").catch((error) => {
    throw new Error(whyNotStarted(error, program, acp.cwd));
  });
  const stderr = keepEnd(child.stderr, STDERR_BYTES + MARGIN_BYTES);
  const closed = new Promise((resolve) => child.on("close", resolve));
  child.stdin.on("error", () => {});
  return {
    stream: ndJsonStream(Writable.toWeb(child.stdin), Readable.toWeb(child.stdout) as ReadableStream<Uint8Array>),
    host: hostname(),
    gone: new Promise((resolve) => child.on("exit", resolve)).then(async () => {
      await Promise.race([closed, sleep(LAST_WORDS_MS)]);
      const ending = child.signalCode ? `was ended by ${child.signalCode}` : `exited with code ${child.exitCode}`;
      const { text } = readableEnd(stderr(), redact, STDERR_BYTES);
      return `Its program ${ending}. ${text.trim().split("\n").slice(-3).join("\n")}`.trim();
    }),
    end: () => killGroup(child),
  };
}

async function dial(url: string, { token }: AcpSettings): Promise<Transport> {
  const [{ createWebSocketStream }, { WebSocket }] = await Promise.all([
    import("@agentclientprotocol/sdk/experimental/ws-client"),
    import("ws"),
  ]);
  let end = () => {};
  let leave = (_why: string) => {};
  const gone = new Promise<string>((resolve) => {
    leave = resolve;
  });

  /** A connection that died silently would otherwise keep its requests open. */
  class Watched extends WebSocket {
    constructor(address: string, protocols?: string | string[], options?: { headers?: Record<string, string> }) {
      super(address, protocols, options);
      keepAlive(this);
      this.on("error", (error) => leave(`Its connection failed: ${error.message}. Check url and token.`));
      this.on("close", () => leave("Its connection closed."));
      end = () => this.terminate();
    }
  }
  const headers = token ? { authorization: `Bearer ${token}` } : undefined;
  return { stream: createWebSocketStream(url, { WebSocket: Watched, headers }), host: new URL(url).host, gone, end };
}
