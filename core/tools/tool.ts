import type { z } from "zod";
import type { Origin } from "../chat/address.ts";
import type { Actor } from "../chat/roles.ts";
import { isTable } from "../config/table.ts";
import type { Redactor } from "../redact/redact.ts";
import { oncePer } from "../util/collections.ts";
import { sortKeys } from "../util/json.ts";
import type { Reading } from "./signs.ts";

/** What a claim rests on: enough for a person to run the same check again. */
export interface Evidence {
  /** The result in words, for the model and for people. Plain text. */
  text: string;
  /** The query or command behind it. */
  query: string;
  /** RFC 3339; absent for a reading of the present moment. */
  range?: { from: string; to: string };
  /** What is missing, when the result is not the whole picture. */
  partial?: string;
  /** It is partial because a whole source could not be read. */
  missedSource?: boolean;
  reading?: Reading;
}

/**
 * Marks a failure that says nothing about the tool's health. `arguments`: the call made no sense, as with a query
 * that does not parse. `request`: it made sense, but this one could not be met, as with a result that is too large.
 */
export type CallerFault = "arguments" | "request";

/** A 4xx shows that the server is well, unless it says that it is slow or overloaded. */
export const faultOfStatus = (status: number): CallerFault | undefined =>
  status < 500 && status !== 408 && status !== 429 ? "request" : undefined;

/** "Nothing matched" and "could not look" are different answers. */
export type ToolOutcome = (
  | { status: "ok"; evidence: Evidence }
  | { status: "empty"; searched: string }
  | { status: "failed"; reason: string; tryInstead?: string; fault?: CallerFault }
  /** A write began and gave no answer, so it may have taken effect. */
  | { status: "unknown"; reason: string }
  /** The guard did not let it run. */
  | { status: "refused"; reason: string }
  /** A person has been asked. Their decision comes as a later input. */
  | { status: "waiting"; reason: string }
) & {
  /** The machine that it ran on. */
  host?: string;
};

export type Failure = Extract<ToolOutcome, { status: "failed" }>;

export function failure(reason: string, tryInstead?: string, fault?: CallerFault): Failure {
  return { status: "failed", reason, tryInstead, fault };
}

export interface ToolContext {
  sessionId: string;
  /** The session is a direct chat's or an API key's own, so the answer goes to the actor alone. */
  isPrivate?: boolean;
  actor: Actor;
  /** Whoever approved this call. What needs a team's member is satisfied by one of these too. */
  approvers?: Actor[];
  agent: string;
  runId: string;
  /** Absent when nobody asked in a chat, as in an alert's investigation. */
  origin?: Origin;
  /** Aborts on timeout, `/stop` and shutdown. */
  signal: AbortSignal;
  /** Every outcome is redacted anyway. This is for text about to be cut, as half a secret is no longer recognised. */
  redact: Redactor["redact"];
  /** For a tool that runs other tools itself: why the policies would not let this caller make that call unasked. */
  objection?(tool: Tool, args: ToolArgs): Promise<string | undefined>;
}

export type ToolArgs = Record<string, unknown>;

export interface Tool<Args = ToolArgs> {
  /** Letters, digits, `_` and `-`, as model APIs require. */
  name: string;
  description: string;
  effect: "read" | "write";
  /** A write that cannot reach beyond the session's workspace, so it needs no approval by default. */
  confined?: boolean;
  /** It says how to look, as a skill does, so its result is no evidence of anything. */
  guidance?: boolean;
  /** It puts a question to a person, so a run ends with it, and a run that nobody waits for is not given it. */
  asksPerson?: boolean;
  parameters: z.ZodType<Args>;
  /** Shown to the model in place of the schema derived from `parameters`, where the tool came with one. */
  jsonSchema?: Record<string, unknown>;
  /** The program or address behind it, without secrets. An approval lapses when this changes. */
  target?: unknown;
  /** Default: 30 s. */
  timeoutMs?: number;
  /** Runs only on a worker with this label. */
  runOn?: string;
  /** `args` have passed `parameters`. A throw is reported as a failed outcome. */
  run(args: Args, context: ToolContext): Promise<ToolOutcome>;
}

/** Types `run` from `parameters`, then forgets the type so that tools of all shapes fit one list. */
export const defineTool = <Args extends ToolArgs>(tool: Tool<Args>): Tool => tool;

/** Equal for two calls that differ at most in the order of their keys. */
export const callSignature = (tool: string, args: ToolArgs): string => JSON.stringify([tool, args], sortKeys);

const derivedSchemaOf = oncePer((parameters: Tool["parameters"]) => parameters.toJSONSchema({ io: "input" }));

export function jsonSchemaOf(tool: Tool): Record<string, unknown> {
  const { $schema: _dialect, ...schema } = tool.jsonSchema ?? derivedSchemaOf(tool.parameters);
  return schema;
}

const portableSchemas = new WeakMap<object, Record<string, unknown>>();
const LONGEST_PATTERN_TOLD = 100;

/**
 * For a model. Servers compile patterns and lengths, each in a dialect of its own, and refuse the whole request over one
 * that they cannot. So a pattern is told in words and lengths are left out. Calls are still checked against both.
 */
export function portableSchemaOf(tool: Tool): Record<string, unknown> {
  function plain(key: string, value: unknown) {
    const isLength = /^(min|max)(Length|Items)$/.test(key) && typeof value === "number";
    if (isLength || value === Number.MAX_SAFE_INTEGER || value === Number.MIN_SAFE_INTEGER) return undefined;
    if (!isTable(value) || typeof value.pattern !== "string" || key === "default" || key === "const") return value;
    const { pattern, ...rest } = value;
    if (rest.format || pattern.length > LONGEST_PATTERN_TOLD) return rest;
    return { ...rest, description: [rest.description, `Must match /${pattern}/`].filter(Boolean).join(". ") };
  }
  const source = tool.jsonSchema ?? tool.parameters;
  const schema = portableSchemas.get(source) ?? JSON.parse(JSON.stringify(jsonSchemaOf(tool), plain));
  portableSchemas.set(source, schema);
  return schema;
}

/** The words that an outcome consists of, whatever its status. */
export function textOfOutcome(outcome: ToolOutcome): string {
  if (outcome.status === "ok") return outcome.evidence.text;
  return outcome.status === "empty" ? outcome.searched : outcome.reason;
}

/** The status stays, so that no rewording makes a write that ran look as if it had not. */
export function reworded(outcome: ToolOutcome, text: string): ToolOutcome {
  if (outcome.status === "ok") return { ...outcome, evidence: { ...outcome.evidence, text } };
  return outcome.status === "empty" ? { ...outcome, searched: text } : { ...outcome, reason: text };
}

/** An outcome in words that cannot be taken for one another. */
export const describeOutcome = (outcome: ToolOutcome): string =>
  outcome.host ? `${describeResult(outcome)}\n(ran on ${outcome.host})` : describeResult(outcome);

function describeResult(outcome: ToolOutcome): string {
  switch (outcome.status) {
    case "ok": {
      const { text, partial } = outcome.evidence;
      return partial ? `${text}\nPartial result: ${partial}` : text;
    }
    case "empty":
      return `Nothing found: ${outcome.searched}`;
    case "failed":
      return `Could not check: ${[outcome.reason, outcome.tryInstead].filter(Boolean).join(" ")}`;
    case "unknown":
      return `The outcome is unknown: ${outcome.reason} It may have taken effect, and it will not be repeated. Check before asking for it again.`;
    case "refused":
      return `Not run: ${outcome.reason}`;
    case "waiting":
      return outcome.reason;
  }
}
