import { setImmediate } from "node:timers/promises";
import { z } from "zod";
import { patternText } from "../../../core/config/pattern-field.ts";
import type { Db } from "../../../core/db/store.ts";
import { defineTool, type Tool, type ToolContext, type ToolOutcome } from "../../../core/tools/tool.ts";
import { decodeText } from "../../../core/util/decode.ts";
import { Refusal } from "../../../core/util/errors.ts";
import { cleanText, clip, firstBytes } from "../../../core/util/text.ts";
import { KB, type SandboxLimits } from "./config.ts";
import { matchesPath, workspacePath } from "./paths.ts";
import { searchInThread } from "./search.ts";
import { Workspace } from "./workspace.ts";

const MAX_MATCHES = 200;
const MATCH_LENGTH = 500;

const isText = (content: Buffer): boolean => !content.includes(0);

const ok = (query: string, text: string, partial?: string): ToolOutcome => ({
  status: "ok",
  evidence: { text: cleanText(text), query, partial },
});

/** As many whole lines as fit, or the start of the first. */
function fitLines(lines: string[], maxBytes: number): { text: string; count: number; isLineCut: boolean } {
  let usedBytes = 0;
  const overflow = lines.findIndex((line) => {
    usedBytes += Buffer.byteLength(line) + 1;
    return usedBytes > maxBytes;
  });
  if (overflow === 0) return { text: firstBytes(lines[0] ?? "", maxBytes), count: 1, isLineCut: true };
  const count = overflow < 0 ? lines.length : overflow;
  return { text: lines.slice(0, count).join("\n"), count, isLineCut: false };
}

/** Works on bytes, so that the rest of a file stays as it is whatever its encoding. */
function replaceOnce(content: Buffer, oldText: string, newText: string, { redact }: ToolContext): Buffer {
  const at = content.indexOf(oldText);
  // A match in masked text would confirm a guess at it.
  if (at < 0 || !redact(content.toString()).includes(oldText))
    throw new Refusal(400, "no_match", "old_text is not in the file. Read the file, and copy the text exactly.");
  if (content.includes(oldText, at + 1))
    throw new Refusal(400, "many_matches", "old_text occurs more than once. Include more around it.");
  const rest = content.subarray(at + Buffer.byteLength(oldText));
  return Buffer.concat([content.subarray(0, at), Buffer.from(newText), rest]);
}

export function fileTools(db: Db, limits: SandboxLimits): Tool[] {
  const workspaceOf = ({ sessionId }: ToolContext) => new Workspace(db, limits, sessionId);
  const maxBytes = limits.max_output_kb * KB;

  function listing(query: string, lines: string[], maxLines = lines.length): ToolOutcome {
    if (lines.length === 0) return { status: "empty", searched: `${query} in the workspace` };
    const { text, count } = fitLines(lines.slice(0, maxLines), maxBytes);
    return ok(query, text, count < lines.length ? `Only the first ${count} are shown. Narrow the search.` : undefined);
  }

  return [
    defineTool({
      name: "read_file",
      description: "Reads a text file from this conversation's workspace, a scratch folder that holds no host's files.",
      effect: "read",
      parameters: z.strictObject({
        path: workspacePath,
        from_line: z.int().positive().default(1),
        max_lines: z.int().positive().default(2000),
      }),
      async run({ path, from_line, max_lines }, context) {
        const content = await workspaceOf(context).read(path);
        if (!isText(content))
          return { status: "failed", reason: `${path} is ${content.length} bytes of binary data.`, fault: "request" };
        if (content.length === 0) return { status: "empty", searched: `${path} is empty.` };
        const lines = context.redact(decodeText(content)).replace(/\n$/, "").split("\n");
        if (from_line > lines.length) return { status: "empty", searched: `${path} ends at line ${lines.length}.` };

        const { text, count, isLineCut } = fitLines(lines.slice(from_line - 1, from_line - 1 + max_lines), maxBytes);
        const next = from_line + count;
        const gaps = [
          isLineCut && `Line ${from_line} was cut at ${limits.max_output_kb} KB.`,
          next <= lines.length && `The file has ${lines.length} lines. Go on with from_line=${next}.`,
        ];
        return ok(`read_file ${path}`, text, gaps.filter(Boolean).join(" ") || undefined);
      },
    }),
    defineTool({
      name: "write_file",
      description: "Creates or replaces a file in the workspace.",
      effect: "write",
      confined: true,
      parameters: z.strictObject({ path: workspacePath, content: z.string() }),
      async run({ path, content }, context) {
        await workspaceOf(context).change(() => ({ written: [{ path, content: Buffer.from(content) }] }));
        return ok(`write_file ${path}`, `Wrote ${Buffer.byteLength(content)} bytes to ${path}.`);
      },
    }),
    defineTool({
      name: "edit_file",
      description: "Replaces text that occurs exactly once in a workspace file.",
      effect: "write",
      confined: true,
      parameters: z.strictObject({ path: workspacePath, old_text: z.string().min(1), new_text: z.string() }),
      async run({ path, old_text, new_text }, context) {
        await workspaceOf(context).change(async (read) => ({
          written: [{ path, content: replaceOnce(await read(path), old_text, new_text, context) }],
        }));
        return ok(`edit_file ${path}`, `Edited ${path}.`);
      },
    }),
    defineTool({
      name: "glob",
      description: "Lists workspace files. * matches within a name and ** across folders, as in **/*.log.",
      effect: "read",
      parameters: z.strictObject({ pattern: workspacePath.prefault("**") }),
      async run({ pattern }, context) {
        const files = (await workspaceOf(context).list()).filter(({ path }) => matchesPath(pattern, path));
        const lines = files.map(({ path, sizeBytes }) => `${path} (${sizeBytes} bytes)`);
        return listing(`glob ${pattern}`, lines);
      },
    }),
    defineTool({
      name: "grep",
      description:
        "Finds the lines of the workspace's text files that match a regular expression (RE2: no lookarounds or backreferences).",
      effect: "read",
      parameters: z.strictObject({
        pattern: patternText,
        glob: workspacePath.prefault("**"),
        ignore_case: z.boolean().default(false),
      }),
      async run({ pattern, glob, ignore_case: ignoreCase }, context) {
        const files = [];
        for (const { path, content } of await workspaceOf(context).all()) {
          // Masked first, or a pattern could spell out a hidden value.
          if (matchesPath(glob, path) && isText(content))
            files.push({ path, text: context.redact(decodeText(content)) });
          await setImmediate();
        }
        const matches = await searchInThread(
          { pattern, ignoreCase, files, maxMatches: MAX_MATCHES + 1 },
          context.signal,
        );
        const lines = matches.map(({ path, lineNumber, line }) => `${path}:${lineNumber}: ${clip(line, MATCH_LENGTH)}`);
        return listing(`grep /${pattern}/${ignoreCase ? "i" : ""} ${glob}`, lines, MAX_MATCHES);
      },
    }),
  ];
}
