import { randomBytes } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { isTable } from "../../core/config/table.ts";
import type { ToolCall } from "../../core/sessions/conversation.ts";
import { parseShallow } from "../../core/util/json.ts";
import { cleanText } from "../../core/util/text.ts";
import type { ModelListener } from "./model.ts";

interface Fragment {
  index?: number | null;
  id?: string | null;
  name?: string | null;
  json?: string | null;
  /** Opaque, such as Gemini's thought signature. */
  extra?: unknown;
}

interface OpenCall {
  index: number | undefined;
  id: string;
  name: string;
  json: string;
  extra?: unknown;
  announced?: ToolCall;
}

/** Puts streamed fragments together, however a vendor numbers, omits or repeats their headers. */
export class ToolCallAssembler {
  readonly #listener: ModelListener;
  readonly #calls: OpenCall[] = [];

  constructor(listener: ModelListener) {
    this.#listener = listener;
  }

  add(fragment: Fragment): void {
    const call = this.#route(fragment) ?? this.#open();
    call.index ??= fragment.index ?? undefined;
    call.id ||= fragment.id ?? "";
    call.name ||= fragment.name ?? "";
    call.extra ??= fragment.extra;
    const restated = fragment.json === call.json && isComplete(call);
    if (!restated) call.json += fragment.json ?? "";
    if (isComplete(call)) this.#announce(call);
  }

  /** The vendor says that this call is whole, so blank arguments mean none. */
  close(index: number): void {
    const call = this.#calls.findLast((open) => open.index === index);
    if (call) this.#announce(call);
  }

  /** One for each call, in order. */
  get extras(): unknown[] {
    return this.#calls.map((call) => call.extra ?? null);
  }

  /** All that the model has written in calls, whole or not. */
  get written(): string {
    return this.#calls.map((call) => call.name + call.json).join("");
  }

  finish(cutOff: boolean): ToolCall[] {
    return this.#calls.map((call) => {
      const lostArguments = cutOff && call === this.#calls.at(-1) && !call.json.trim();
      const args = lostArguments ? undefined : parseArguments(call.json);
      if (args) this.#announce(call);
      if (call.announced && isDeepStrictEqual(call.announced.args, args)) return call.announced;
      // If a call changed after it was announced, a result that was fetched early must not pass for its own.
      const header = { id: call.announced ? madeUpId() : this.#idFor(call), name: cleanText(call.name) };
      return args
        ? { ...header, args }
        : { ...header, args: {}, malformed: cleanText(call.json.trim()) || "(cut off)" };
    });
  }

  #route({ id, index, name, json }: Fragment): OpenCall | undefined {
    const known = id && this.#calls.find((call) => call.id === id);
    if (known) return known;
    const last = this.#calls.at(-1);
    const indexed = this.#calls.findLast((call) => call.index === index);
    const call = indexed ?? (typeof index !== "number" || last?.index === undefined ? last : undefined);
    if (!call) return undefined;
    if (id) return call.id || isComplete(call) ? undefined : call;
    // With no ids at all, only a fresh header after finished arguments tells two calls apart.
    const differs = name !== call.name || (!call.id && json !== call.json);
    return name && call.name && differs && isComplete(call) ? undefined : call;
  }

  #open(): OpenCall {
    const call = { index: undefined, id: "", name: "", json: "" };
    this.#calls.push(call);
    return call;
  }

  #idFor(call: OpenCall): string {
    return cleanText(call.id) || madeUpId();
  }

  #announce(call: OpenCall): void {
    const args = !call.announced && call.name && parseArguments(call.json);
    if (!args) return;
    call.announced = { id: this.#idFor(call), name: cleanText(call.name), args };
    this.#listener.onToolCall(call.announced);
  }
}

const madeUpId = () => `call_${randomBytes(9).toString("hex")}`;

const isComplete = (call: OpenCall) => call.json.trimEnd().endsWith("}") && parseArguments(call.json) !== undefined;

/** A `JSON.parse` reviver for what will be stored. */
export function cleanStrings(_key: string, value: unknown): unknown {
  if (isTable(value)) return Object.fromEntries(Object.entries(value).map(([key, item]) => [cleanText(key), item]));
  return typeof value === "string" ? cleanText(value) : value;
}

/** Undefined for anything but a JSON object. Blank means no arguments. */
export function parseArguments(json: string): Record<string, unknown> | undefined {
  try {
    const parsed = parseShallow(json.trim() || "{}", cleanStrings);
    return isTable(parsed) ? parsed : undefined;
  } catch {
    return undefined;
  }
}
