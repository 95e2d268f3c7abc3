import { describe, expect, it } from "vitest";
import { toolsOver } from "../tools-over.ts";
import { NOW } from "./log-suite.ts";
import { JAVA_TRACE, LEVELLED, WRAPPERS } from "./wrappers.ts";

const START_MS = NOW - 60_000;

/** How every log store reads what a runtime wrapped. `open` gives the table of one that holds these lines, oldest first. */
export function wrappingSuite(open) {
  async function holding(wrap, lines, stepMs = 1) {
    const stored = lines.flatMap((line, at) =>
      wrap(line, START_MS + at * stepMs).map((message) => ({
        timeMs: START_MS + at * stepMs,
        service: "cart",
        message,
      })),
    );
    // A mock has no finer time to keep their order by.
    const apart = stored.map((line, at) => ({ ...line, timeMs: line.timeMs + at }));
    return toolsOver({ logs: await open(apart) }, NOW);
  }

  it("finds a klog error behind the CRI's prefix", async () => {
    const call = await holding(
      () => ["2026-03-01T09:59:00Z stderr F E0301 09:59:00.424 1 sync.go:147] lease lost"],
      [""],
    );
    const { evidence } = await call("log_search", { level: "error" });
    expect(evidence.text).toMatch(/^1 log line matched.\n\S+ \[cart\] E0301 09:59:00.424 1 sync.go:147\] lease lost$/);
  });

  it("finds words that JSON has escaped", async () => {
    const call = await holding(() => ['{"time":"2026-03-01T09:59:00Z","msg":"table \\"users\\" is gone"}'], [""]);
    expect((await call("log_search", { text: '"users" is gone' })).evidence.text).toMatch(/^1 log line matched/);
  });

  describe.each(Object.entries(WRAPPERS))("lines as %s wraps them", (name, wrap) => {
    // A server cannot find words that lie in two pieces.
    const isCut = name.endsWith("in pieces");
    const stamped = (said) => `2026-03-01 09:59:00.000 ${said}`;
    const lines = [stamped("WARN retrying"), ...JAVA_TRACE, stamped("ERROR failed"), ...JAVA_TRACE, stamped("INFO up")];

    it("are one entry for a stack trace, whichever line the search is for", async () => {
      const call = await holding(wrap, lines);
      expect((await call("log_search")).evidence.text).toMatch(/^3 log lines matched/);
      for (const text of isCut ? [undefined] : [undefined, "shop.Pool.take", "cannot <reserve>"]) {
        const { evidence } = await call("log_search", { level: "error", text });
        expect(evidence.text).toMatch(/^1 log line matched/);
        expect(evidence.text).toContain([stamped("ERROR failed"), ...JAVA_TRACE].join("\n"));
      }
    });

    if (isCut) return;

    it("are found by the level that their format states", async () => {
      const call = await holding(
        wrap,
        LEVELLED.map(([line]) => line),
      );
      for (const [level, ...graver] of [
        ["error", "fatal"],
        ["warn", "error", "fatal"],
      ]) {
        const count = LEVELLED.filter(([, stated]) => [level, ...graver].includes(stated)).length;
        expect((await call("log_search", { level })).evidence.text).toMatch(new RegExp(`^${count} log lines matched`));
      }
    });
  });
}
