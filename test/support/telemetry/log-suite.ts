import { expect, it } from "vitest";
import { toolsOver } from "../tools-over.ts";

export const NOW = Date.parse("2026-03-01T10:00:00Z");
const AWKWARD = 'C:\\tmp "a.*" } |= `b`';

const lines = (count, fromSecondsAgo, stepMs, service, level, say) =>
  Array.from({ length: count }, (_, n) => ({
    // Three share each time, so that pages end in the middle of one.
    timeMs: NOW - fromSecondsAgo * 1000 + (n - (n % 3)) * stepMs,
    service,
    level,
    message: say(n),
  }));

export const LINES = [
  ...lines(2400, 800, 300, "cart", "INFO", (n) => `served order ${n} without error`),
  ...lines(30, 60, 1000, "cart", "ERROR", (n) => `connection to 10.0.0.${n} refused`),
  ...lines(120, 3600, 30_000, "cart-worker", "error", (n) => `cannot renew lease ${n}`),
  ...lines(1, 5, 0, "web", "warn", () => `odd path ${AWKWARD}`),
];

/** What every log server that holds `LINES` must do. */
export function logStoreSuite(open) {
  const call = async (name, args) => toolsOver({ logs: await open() }, NOW)(name, args);

  it("counts all matches though it shows only the newest", async () => {
    const { evidence } = await call("log_search", { service: "cart" });
    expect(evidence.text).toMatch(/^2430 log lines matched.\n\S+ \[cart\] connection to/);
    expect(evidence.partial).toContain("newest 20");
  });

  it("pages without losing or repeating a line", async () => {
    const { evidence } = await call("log_patterns", { service: "cart" });
    expect(evidence.text).toMatch(/2400× \[cart\] served order.*\n30× \[cart\] connection/);
    expect(evidence.partial).toBeUndefined();
  });

  it("filters by a line's level and not by its words", async () => {
    const { evidence } = await call("log_patterns", { level: "error" });
    expect(evidence.text).toMatch(/^60 log lines/);
  });

  it("takes text and service literally", async () => {
    expect((await call("log_search", { text: AWKWARD })).evidence.text).toMatch(/^1 log line matched/);
    expect((await call("log_search", { service: 'car.*"}' })).status).toBe("empty");
  });

  it("blames the new error and not the chronic one", async () => {
    const { evidence } = await call("log_new_patterns", { since: new Date(NOW - 30_000).toISOString() });
    expect(evidence.reading.signs).toMatchObject([
      { kind: "logs", service: "cart", since: "2026-03-01T09:59:00.000Z" },
    ]);
  });
}

export const documentOf = ({ timeMs, service, level, message }) => ({
  "@timestamp": new Date(timeMs).toISOString(),
  service: { name: service },
  "log.level": level,
  message,
});

/** Mistakes in the settings that a cluster answers with an empty success. */
export function indexSuite(open) {
  logStoreSuite(open);
  it.each([
    [{ index: "nothing-*" }, "No index"],
    [{ index: "nothing" }, "no such index"],
    [{ time_field: "when" }, "sources.logs.time_field"],
    [{ service_field: "app" }, "sources.logs.service_field"],
  ])("does not call it nothing found with %j", async (table, reason) => {
    const outcome = await toolsOver({ logs: { ...(await open()), ...table } }, NOW)("log_search", { service: "cart" });
    expect(outcome).toMatchObject({ status: "failed", reason: expect.stringContaining(reason) });
  });
}
