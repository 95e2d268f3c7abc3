import { readableEnd } from "../../../core/redact/cut.ts";
import type { Runtime } from "../../../core/runtime/runtime.ts";
import type { ToolArgs } from "../../../core/tools/tool.ts";
import { TimedOut, withTimeout } from "../../../core/util/abort.ts";
import { formatDuration } from "../../../core/util/clock.ts";
import { describeError } from "../../../core/util/errors.ts";
import { matchesGlob } from "../../../core/util/glob.ts";
import { runProcess } from "../../../core/util/process.ts";
import { clip } from "../../../core/util/text.ts";
import { auditFor } from "../../toolbox/audit-calls.ts";
import type { Caller } from "../../toolbox/call.ts";
import type { HookEvent, HookSettings } from "./config.ts";
import { type Answer, readAnswer } from "./protocol.ts";

const MAX_OUTPUT_BYTES = 1024 * 1024;
const LONGEST_REASON = 2000;
const INHERITED_VARIABLES = ["PATH", "HOME", "LANG", "TZ", "TMPDIR"];

export type Facts = Record<string, unknown> & { tool_name?: string; tool_input?: ToolArgs };

/** One `[hooks.EVENT.id]` table, or one hook of a plugin. */
export class Hook {
  readonly name: string;
  readonly #runtime: Runtime;
  readonly #event: HookEvent;
  readonly #settings: HookSettings;

  constructor(runtime: Runtime, event: HookEvent, id: string, settings: HookSettings) {
    this.name = `${event}.${id}`;
    this.#runtime = runtime;
    this.#event = event;
    this.#settings = settings;
  }

  appliesTo(tool: string): boolean {
    return this.#settings.matcher?.some((pattern) => matchesGlob(pattern, tool)) ?? true;
  }

  /** The answer's texts are redacted. A failure blocks before a tool, and is passed over elsewhere. */
  async ask(caller: Caller, facts: Facts): Promise<Answer> {
    const { redact, log } = this.#runtime;
    const shorten = (reason: string) => clip(redact(reason), LONGEST_REASON);
    let answer: Answer;
    try {
      answer = await this.#run(caller, facts);
    } catch (err) {
      caller.signal.throwIfAborted();
      const reason = shorten(describeError(err));
      log.error({ err: reason, hook: this.name }, "A hook failed");
      await this.audit(caller, "hook.failed", { tool: facts.tool_name, reason });
      return this.#event === "PreToolUse" ? { blocked: `The hook ${this.name} failed. ${reason}` } : {};
    }
    const { args, blocked, ...rest } = answer;
    if (blocked === undefined) return { ...redact(rest), args };
    return { blocked: await this.block(caller, shorten(blocked), facts.tool_name) };
  }

  /** Audits a block, and returns what to say about it. */
  async block(caller: Caller, reason: string, tool: unknown): Promise<string> {
    await this.audit(caller, "hook.blocked", { tool, reason });
    return `Blocked by the hook ${this.name}: ${reason}`;
  }

  audit(caller: Caller, action: string, details: object): Promise<void> {
    return auditFor(this.#runtime, caller, action, { hook: this.name, ...details });
  }

  async #run({ session, agent, actor, signal }: Caller, facts: Facts): Promise<Answer> {
    const { command: argv, timeout: timeoutMs, env, secrets, dialect, cwd = process.cwd() } = this.#settings;
    const inherited = INHERITED_VARIABLES.flatMap((name) => (process.env[name] ? [[name, process.env[name]]] : []));
    const { tool_name: tool = "", tool_input = {} } = facts;
    const input = { hook_event_name: this.#event, session_id: session.id, cwd, agent: agent.name, actor, ...facts };
    if (tool) Object.assign(input, dialect?.theirs(tool, tool_input));
    const result = await withTimeout(timeoutMs, signal, (within) =>
      runProcess({
        argv,
        cwd,
        env: { ...Object.fromEntries(inherited), ...env, ...secrets },
        stdin: `${JSON.stringify(input)}\n`,
        maxOutputBytes: MAX_OUTPUT_BYTES,
        signal: within,
      }),
    ).catch((error) => {
      throw error instanceof TimedOut && !signal.aborted
        ? new Error(`It gave no answer within ${formatDuration(timeoutMs)}.`)
        : error;
    });
    const answer = readAnswer(this.#event, { ...result, stderr: readableEnd(result.stderr, this.#runtime.redact) });
    if (dialect && answer.args) answer.args = dialect.ours(tool, answer.args);
    return this.#settings.cannotAllow ? { ...answer, allowed: false } : answer;
  }
}
