import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { foreignText } from "../../test/support/render-properties.ts";
import { withCommandMark } from "./command-marks.ts";
import { codeBlock, escapeMarkdown, literal } from "./markdown.ts";

describe("on a platform that keeps / for itself", () => {
  it.each([
    ["Take it with `/ack 1`.", "Take it with `!ack 1`."],
    ["There is no such command. /help lists them all.", "There is no such command. !help lists them all."],
    ["Decide it (/approvals) or /stop.", "Decide it (!approvals) or !stop."],
    ["- `/status` how it is doing", "- `!status` how it is doing"],
    ["排队中。/steer 内容 可补充，/stop可取消，发送/help。", "排队中。!steer 内容 可补充，!stop可取消，发送!help。"],
    ["- `/db:look` a plugin's command", "- `!db:look` a plugin's command"],
    ["`#12 /ack`", "`#12 !ack`"],
    ["`/run disk_usage path=/run`", "`!run disk_usage path=/run`"],
  ])("respells our own %j", (written, shown) => {
    expect(withCommandMark(written, "!", "notice")).toBe(shown);
  });

  it.each([
    "/var/log, /data and /run/lock are full",
    "See https://ops.example.com/status, /status.json, /status?full=1 and /help-desk",
    "[the page](/status), and/or a/ack",
    "`curl -s /status`",
    "> send /ack 1",
    codeBlock('{\n  "path": "/status"\n}', "json"),
    codeBlock("/run 97% full"),
    codeBlock("/status 200\n/status 500"),
  ])("leaves %j alone", (text) => {
    expect(withCommandMark(text, "!", "notice")).toBe(text);
  });

  it.each([
    "An operator can send /approve a1-b2 or /deny a1-b2.",
    "Acknowledge it: `/ack 1`. Then `/silence 1 2h`.",
    "Use /compact or /new, or try /status.",
    "This conversation forbids writes. /plan off ends it.",
    "请发送 /status，或 /run restart_service name=api",
    "```\n/resolve 4\n```",
  ])("respells a model's advice %j", (text) => {
    expect(withCommandMark(text, "!", "answer")).toBe(text.replaceAll("/", "!"));
  });

  it.each([
    "GET /status returned 500, and so did POST /resolve.",
    "/run is 97% full. The probe of `/status` fails.",
    "Errors on /approve doubled; the /ack endpoint is fine.",
    "| /status | 500 |\n| /help | 200 |",
    "/resolve 接口返回 502，访问 /ack 正常",
  ])("leaves a model's paths in %j", (text) => {
    expect(withCommandMark(text, "!", "answer")).toBe(text);
  });
});

it.each(["/", "!"])("gives back other people's words as they wrote them, with the mark %s", (mark) => {
  const commands = fc.constantFrom("/status", " /ack 1", "`/run`", "发送/help", " \\/stop", "(/db:look)");
  const text = fc.array(fc.oneof(foreignText, commands), { maxLength: 6 }).map((pieces) => pieces.join(""));
  const isUntouched = (said: string) => {
    expect(withCommandMark(literal(said), mark, "notice")).toBe(escapeMarkdown(said));
  };
  fc.assert(fc.property(text, isUntouched), { seed: 20_270_102, numRuns: 500 });
});
