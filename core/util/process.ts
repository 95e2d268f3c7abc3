import { type ChildProcess, spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { Socket } from "node:net";
import type { Stream } from "node:stream";
import { decodeText } from "./decode.ts";
import { cleanText, type Excerpt } from "./text.ts";

export interface ProcessRequest {
  /** The program and its arguments. No shell reads them. */
  argv: readonly string[];
  stdin?: string;
  /** The child's whole environment; nothing is inherited. */
  env: Record<string, string>;
  cwd?: string;
  /** For each stream. stdout keeps its start; stderr keeps its end, where the cause of a failure is. */
  maxOutputBytes: number;
  /** For stderr, where it differs. */
  maxErrorBytes?: number;
  /** The user and group to run as. Only root may give one. */
  userId?: number;
  signal: AbortSignal;
}

export interface ProcessResult {
  /** Null when a signal ended the program. */
  exitCode: number | null;
  killedBy: NodeJS.Signals | null;
  /** As they were written. `readableStart` and `readableEnd` make them fit to show. */
  stdout: Excerpt;
  stderr: Excerpt;
}

/** A daemon that the program left running holds the pipes open for good, so their end is awaited only this long. */
const PIPE_GRACE_MS = 1000;

/** Resolves with any exit code. Rejects when the program cannot start, and with the signal's reason on abort. */
export function runProcess(request: ProcessRequest): Promise<ProcessResult> {
  const { argv, stdin, env, cwd, maxOutputBytes, maxErrorBytes = maxOutputBytes, userId, signal } = request;
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const [program = "", ...args] = argv;
    // Detached, it leads a process group, so that one kill reaches its children too.
    const child = spawn(program, args, { env, cwd, uid: userId, gid: userId, detached: process.platform !== "win32" });
    let grace: NodeJS.Timeout | undefined;

    const release = () => {
      clearTimeout(grace);
      signal.removeEventListener("abort", abort);
      for (const pipe of [child.stdout, child.stderr]) if (pipe instanceof Socket) pipe.unref();
      child.unref();
    };
    // The exit is not awaited: a process stuck on a dead disk outlives even SIGKILL.
    const abort = () => {
      killGroup(child);
      release();
      reject(signal.reason);
    };
    const finish = () => {
      release();
      resolve({ exitCode: child.exitCode, killedBy: child.signalCode, stdout: stdout(), stderr: stderr() });
    };

    child.on("error", (error) => {
      release();
      reject(new Error(whyNotStarted(error, program, cwd)));
    });
    if (child.pid === undefined) return;

    const stdout = keepStart(child.stdout, maxOutputBytes);
    const stderr = keepEnd(child.stderr, maxErrorBytes);
    signal.addEventListener("abort", abort);
    child.on("exit", () => {
      if (!signal.aborted) grace = setTimeout(() => setImmediate(finish), PIPE_GRACE_MS);
    });
    child.on("close", finish);
    // A program is free to exit without reading its input.
    child.stdin.on("error", () => {});
    child.stdin.end(stdin);
  });
}

export function killGroup(child: ChildProcess): void {
  try {
    if (child.pid !== undefined) process.kill(-child.pid, "SIGKILL");
  } catch {
    // The group is already gone, or this is Windows, which has none.
    child.kill("SIGKILL");
  }
}

export function whyNotStarted(error: NodeJS.ErrnoException, program: string, cwd?: string): string {
  if (cwd !== undefined && !existsSync(cwd)) return `The folder ${cwd} does not exist. Create it, or correct cwd.`;
  if (error.code === "ENOENT") return `The program ${program} was not found. Install it, or give its full path.`;
  if (error.code === "EACCES") return `The program ${program} may not be run. Check that it is executable.`;
  return `The program ${program} did not start: ${error.message}`;
}

function keepStart(stream: Stream, maxBytes: number): () => Excerpt {
  const chunks: Buffer[] = [];
  let totalBytes = 0;
  stream.on("data", (chunk: Buffer) => {
    if (totalBytes <= maxBytes) chunks.push(chunk);
    totalBytes += chunk.length;
  });
  return () => {
    const bytes = Buffer.concat(chunks);
    let end = Math.min(maxBytes, bytes.length);
    while (end > 0 && continuesCharacter(bytes[end])) end--;
    return toOutput(bytes.subarray(0, end), totalBytes);
  };
}

export function keepEnd(stream: Stream, maxBytes: number): () => Excerpt {
  let bytes = Buffer.alloc(0);
  let totalBytes = 0;
  stream.on("data", (chunk: Buffer) => {
    const joined = Buffer.concat([bytes, chunk]);
    bytes = joined.subarray(Math.max(0, joined.length - maxBytes));
    totalBytes += chunk.length;
  });
  return () => {
    let start = 0;
    while (continuesCharacter(bytes[start])) start++;
    return toOutput(bytes.subarray(start), totalBytes);
  };
}

/** In UTF-8, every byte of a character but its first is 10xxxxxx. */
const continuesCharacter = (byte = 0): boolean => byte >> 6 === 0b10;

const toOutput = (kept: Buffer, totalBytes: number): Excerpt => ({
  text: cleanText(decodeText(kept)),
  omittedBytes: totalBytes - kept.length,
});
