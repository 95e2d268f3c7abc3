import { stripVTControlCharacters } from "node:util";
import { z } from "zod";
import { type Level, levelOf } from "../../analysis/logs/words.ts";
import { parseJson } from "../http.ts";
import { findStamp, timeOfField } from "./stamps.ts";

export interface ParsedLine {
  timeMs?: number;
  service?: string;
  level?: Level;
  message: string;
}

const jsonObject = z.record(z.string(), z.unknown());
const KLOG_LEVELS: Record<string, Level> = { I: "info", W: "warn", E: "error", F: "fatal" };
/** As pino and Bunyan number them, in tens. */
const NUMBERED_LEVELS: (Level | undefined)[] = [undefined, "debug", "debug", "info", "warn", "error", "fatal"];
const THROWN = /(?:Exception|[a-z]Error)(?::|$)/;

export const TIME_KEYS = ["@timestamp", "timestamp", "Timestamp", "time", "ts", "@t", "asctime", "t.$date"];

/** Reads a line of text or of JSON. `nowMs` gives a year to the stamps that have none. */
export function parseLine(raw: string, nowMs: number): ParsedLine {
  const fields = raw.startsWith("{") ? jsonObject.safeParse(parseJson(raw)).data : undefined;
  if (!fields) return parseText(raw, nowMs);
  const first = (...names: string[]) => names.map((name) => fieldAt(fields, name)).find(isScalar);
  const said = [
    first("msg", "message", "log", "event", "body", "RenderedMessage", "MessageTemplate"),
    first("err.message", "error.message", "err", "error"),
  ];
  const inner = parseText(said.filter(Boolean).join(": ") || raw, nowMs);
  return {
    timeMs: timeOfField(first(...TIME_KEYS), nowMs),
    service: first("service", "service.name", "service_name", "app")?.toString(),
    level: levelNamed(first("level", "log.level", "severity", "levelname", "lvl", "Level")) ?? inner.level,
    message: inner.message,
  };
}

function parseText(raw: string, nowMs: number): ParsedLine {
  const head = raw.split("\n", 1)[0] ?? "";
  const line = head.includes("\u001b") ? stripVTControlCharacters(head) : head;
  const stamp = findStamp(line, nowMs);
  const klog = KLOG_LEVELS[/^([IWEF])\d{4} /.exec(line)?.[1] ?? ""];
  return {
    timeMs: stamp?.timeMs,
    level: klog ?? levelOf(line) ?? (THROWN.test(line) ? "error" : undefined),
    message: stamp && line.startsWith(stamp.text) ? line.slice(stamp.text.length).trim() : line,
  };
}

export const levelNamed = (name: unknown): Level | undefined =>
  typeof name === "number" ? NUMBERED_LEVELS[name / 10] : name ? levelOf(`level=${name}`) : undefined;

/** Shippers write "a.b" either as one key or as nested objects. */
export function fieldAt(value: unknown, path: string): unknown {
  if (typeof value !== "object" || value === null) return undefined;
  if (Object.hasOwn(value, path)) return Reflect.get(value, path);
  const dot = path.indexOf(".");
  return dot < 0 ? undefined : fieldAt(Reflect.get(value, path.slice(0, dot)), path.slice(dot + 1));
}

const isScalar = (value: unknown): value is string | number => typeof value === "string" || typeof value === "number";
