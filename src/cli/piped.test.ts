import { once } from "node:events";
import { PassThrough, Readable } from "node:stream";
import { expect, it, onTestFinished, vi } from "vitest";
import { MOST_BYTES, readPiped } from "./piped.ts";

it("gives up on a pipe that never speaks or never ends, unless told to wait", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => void vi.useRealTimers());
  const [idle, endless, slow] = [new PassThrough(), new PassThrough(), new PassThrough()];
  const read = Promise.all([readPiped(idle, false), readPiped(endless, false), readPiped(slow, true)]);
  setImmediate(() => endless.write("so far\n"));
  await once(endless, "data");
  vi.runAllTimers();
  slow.end("late\n");
  expect((await read).map(({ bytes, caveats }) => [String(bytes), ...caveats])).toEqual([
    ["", "No piped input came within 5s."],
    ["so far\n", "The piped input had not ended, so this is its first 30s."],
    ["late\n"],
  ]);
});

it("keeps the newest whole lines of too much input", async () => {
  const lines = Array.from({ length: 10_000 }, (_, at) => Buffer.from(`line ${at} ${"x".repeat(1000)}\n`));
  const { bytes, caveats } = await readPiped(Readable.from(lines), false);
  expect(MOST_BYTES - bytes.length).toBeLessThan(1100);
  expect([bytes.toString("utf8", 0, 5), bytes.includes("line 9999 ")]).toEqual(["line ", true]);
  expect(caveats).toEqual(["The piped input was 9.6 MiB, so this is its last 6 MiB."]);
});
