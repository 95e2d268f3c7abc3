import { z } from "zod";
import { valueAt } from "../../../core/config/table.ts";
import type { Runtime } from "../../../core/runtime/runtime.ts";
import type { Tool } from "../../../core/tools/tool.ts";
import { formatDuration, MINUTE_MS, SECOND_MS } from "../../../core/util/clock.ts";
import { describeError } from "../../../core/util/errors.ts";
import { matchesGlob } from "../../../core/util/glob.ts";
import { clip } from "../../../core/util/text.ts";
import type { ServerSettings } from "./config.ts";
import { Connection } from "./connection.ts";
import { Discovery } from "./discovery.ts";
import { LONGEST_DESCRIPTION, parametersFrom, toolName } from "./foreign-tool.ts";
import { outcomeOf } from "./result.ts";
import { mendSchema } from "./schema.ts";

const MOST_FAILURES = 3;
const FAILURE_WINDOW_MS = 5 * MINUTE_MS;
const IDLE_CHECK_MS = 30 * SECOND_MS;

const listedTool = z.object({
  name: z.string().min(1),
  description: z.string().nullish(),
  inputSchema: z.unknown().optional(),
  execution: z.object({ taskSupport: z.string().optional() }).nullish(),
});

/** Where a server was defined. */
interface Definition {
  /** As the log names it. */
  table: string;
  remedy: string;
  /** What an approval of one of its calls holds for. The same on every worker. */
  target: unknown[];
}

function inConfig(id: string, { command, args, cwd, url, env }: ServerSettings): Definition {
  const keys = url ? "url, transport and headers" : "command, args, cwd and env";
  return {
    table: `[mcp_servers.${id}]`,
    remedy: `Check its ${keys}, or add it to disabled_mcp_servers.`,
    target: [command, args, cwd, url, Object.keys(env).sort()],
  };
}

/** A configured server: running when needed, with its tools remembered in between. */
export class McpServer {
  readonly id: string;
  readonly #runtime: Runtime;
  readonly #settings: ServerSettings;
  readonly #definition: Definition;
  readonly #discovery: Discovery;
  #connection?: Connection;
  #failuresMs: number[] = [];
  #answeredAtMs = 0;
  #hasStarted = false;
  #isStopped = false;

  constructor(runtime: Runtime, id: string, settings: ServerSettings, definition = inConfig(id, settings)) {
    this.id = id;
    this.#runtime = runtime;
    this.#settings = settings;
    this.#definition = definition;
    this.#discovery = new Discovery(runtime, {
      ...definition,
      waitMs: settings.startup_wait,
      load: () => this.#list(),
    });
  }

  async tools(): Promise<Tool[]> {
    const { known } = this.#discovery;
    return !this.#connection && known.length > 0 ? known : this.#discovery.tools();
  }

  async stop(): Promise<void> {
    this.#isStopped = true;
    const connection = this.#connection;
    this.#connection = undefined;
    await Promise.all([connection?.close(), this.#runtime.background.finish(`mcp:${this.id}`)]);
  }

  get #nowMs(): number {
    return this.#runtime.clock.now().getTime();
  }

  #connect(): Connection {
    if (this.#isStopped) throw new Error(`The MCP server ${this.id} has been stopped. Nothing was sent.`);
    if (this.#connection) return this.#connection;
    this.#failuresMs = this.#failuresMs.filter((atMs) => this.#nowMs - atMs < FAILURE_WINDOW_MS);
    if (this.#failuresMs.length >= MOST_FAILURES) {
      const pause = formatDuration(Math.min(...this.#failuresMs) + FAILURE_WINDOW_MS - this.#nowMs);
      throw new Error(`The MCP server ${this.id} keeps failing, and is left alone for ${pause}. Nothing was sent.`);
    }
    // Its tools may have changed while it was away.
    if (this.#hasStarted) this.#discovery.markStale();
    else
      this.#runtime.background.add({ name: `mcp:${this.id}`, everyMs: IDLE_CHECK_MS, run: () => this.#restIfIdle() });
    this.#hasStarted = true;
    this.#answeredAtMs = this.#nowMs;
    this.#connection = new Connection(this.#settings, this.#runtime.redact, {
      toolsChanged: () => this.#discovery.markStale(),
      lost: (reason) => {
        this.#connection = undefined;
        this.#failuresMs.push(this.#nowMs);
        this.#runtime.log.warn(`${this.#definition.table} went down: ${reason}\n${this.#definition.remedy}`);
      },
    });
    return this.#connection;
  }

  /** Counts from the last answer, so that a server that only times out is replaced too. */
  async #restIfIdle(): Promise<void> {
    const isIdle = () =>
      this.#connection?.isBusy === false && this.#nowMs - this.#answeredAtMs >= this.#settings.idle_timeout;
    // A change that it announced is fetched while it still runs.
    if (isIdle()) await this.#discovery.tools();
    if (!isIdle()) return;
    const connection = this.#connection;
    this.#connection = undefined;
    await connection?.close();
  }

  async #list(): Promise<Tool[]> {
    const tools = new Map<string, Tool>();
    for (const listed of await this.#connect().listTools()) {
      try {
        const tool = await this.#toolFrom(listedTool.parse(listed));
        tools.set(tool.name, tool);
      } catch (error) {
        const reason = error instanceof z.ZodError ? z.prettifyError(error) : describeError(error);
        this.#runtime.log.warn(`${this.#definition.table} tool ${valueAt(listed, ["name"])} is left out: ${reason}`);
      }
    }
    return [...tools.values()];
  }

  async #toolFrom({ name, description, inputSchema, execution }: z.output<typeof listedTool>): Promise<Tool> {
    if (execution?.taskSupport === "required") throw new Error("it runs only as an MCP task");
    const effect = this.#settings.read_tools.some((glob) => matchesGlob(glob, name)) ? "read" : "write";
    return {
      name: toolName(this.id, name),
      description: clip(this.#runtime.redact(description || name), LONGEST_DESCRIPTION),
      effect,
      target: this.#definition.target,
      timeoutMs: this.#settings.timeout,
      ...(await parametersFrom(mendSchema(inputSchema))),
      run: async (args, { signal, redact }) => {
        const result = await this.#connect().call(name, args, signal);
        this.#answeredAtMs = this.#nowMs;
        return outcomeOf(result, `${this.id}: ${name} ${JSON.stringify(args)}`, effect, redact);
      },
    };
  }
}
