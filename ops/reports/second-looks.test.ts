import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { DAY_MS, MINUTE_MS } from "../../core/util/clock.ts";
import { tempDir } from "../../test/support/cleanup.ts";
import { reportsOnDays } from "../../test/support/history.ts";
import { jaeger } from "../../test/support/telemetry/jaeger.ts";
import { serveMock } from "../../test/support/telemetry/mock.ts";
import { seeded, spansOf } from "../../test/support/telemetry/shop-traffic.ts";

const DAYS_AFTER = 4;

/** Moments `everyMs` apart in the 90 minutes before each day's report, each with its day counted from the first. */
function moments(everyMs: number) {
  const firstMs = Date.now() - DAYS_AFTER * DAY_MS;
  return Array.from({ length: DAYS_AFTER + 2 }, (_, at) => at - 1).flatMap((report) =>
    Array.from({ length: (90 * MINUTE_MS) / everyMs }, (_, at) => {
      const day = report + (at * everyMs - 90 * MINUTE_MS) / DAY_MS;
      return { day, ms: Math.round(firstMs + day * DAY_MS) };
    }),
  );
}

/** `lines` gives what a service writes every ten seconds. */
function logs(lines: Record<string, (day: number) => (string | false)[]>) {
  const folder = tempDir();
  const keepFrom = (firstDay: number) => {
    for (const [service, linesOn] of Object.entries(lines)) {
      const written = moments(10_000).flatMap(({ day, ms }) =>
        linesOn(day).flatMap((line) => (line && day >= firstDay ? `${new Date(ms).toISOString()} ${line}\n` : [])),
      );
      writeFileSync(join(folder, `${service}.log`), written.join(""));
    }
  };
  keepFrom(-2);
  return { keepFrom, toml: `[sources.logs]\ntype = "log_files"\npaths = ['${folder}/*.log']\n` };
}

const ROUTINE = ["INFO served a request", "ERROR client closed the connection"];
const failing = (from: number, to: number) => (day: number) => day >= from && day < to && "ERROR ledger is out of step";

it("keeps a log's new errors until they stop, whenever they began", async () => {
  const { toml } = logs({
    web: (day) => [...ROUTINE, day > -0.0002 && day < 0 && "WARN cache is cold"],
    checkout: (day) => [...ROUTINE, failing(-0.01, 2.5)(day)],
    search: (day) => [...ROUTINE, failing(0.5, 2.5)(day)],
    terse: (day) => [day < -1.05 && "ERROR long ago", failing(-0.01, 2.5)(day)],
  });
  const { room, reportOn } = await reportsOnDays(DAYS_AFTER, toml);
  expect((await reportOn(0)).section("Services")).toContain("Healthy: 2 · search, web");

  const next = await reportOn(1);
  expect(next.section("Services")).toMatch(/checkout: unhealthy · A new error is logged .* out of step, since .*\n- /);
  expect(next.news).toMatch(/^.*\n- search: new · .*$/);
  expect((await room.ask("/run fleet_health")).text).toMatch(/search: A new error is logged/);
  const later = await reportOn(2);
  expect(later.section("Services")).toContain("Healthy: 1 · web");
  expect(later.changed).toBe(false);

  const over = await reportOn(3);
  for (const news of ["checkout: cleared", "search: cleared", "terse: no longer listed"])
    expect(over.news).toContain(news);
  expect(over.wrong).toBe(false);
});

it("neither clears a log's fault nor finds new ones once the lines to compare with are gone", async () => {
  const { toml, keepFrom } = logs({
    web: () => ROUTINE,
    checkout: (day) => [...ROUTINE, failing(-0.01, 9)(day)],
    mute: (day) => (day < 0.5 ? [...ROUTINE, failing(-0.01, 9)(day)] : []),
  });
  const { reportOn } = await reportsOnDays(DAYS_AFTER, toml);
  await reportOn(0);
  expect((await reportOn(1)).news).toMatch(/^.*\n- mute: not seen now.*$/);
  keepFrom(1.5);
  const { news, section } = await reportOn(2);
  expect(news).toContain("checkout: not seen now");
  expect(section("Services")).toContain("Healthy: 1 · web");
});

it("keeps a slowness that only traces show, in a playbook's report as well", async () => {
  const random = seeded(1);
  const traces = moments(15_000).map(({ day, ms }, at) => {
    const slowFrom = (first: number) => ({ ownMs: day >= first && day < 2.5 ? 300 : 4 });
    const calls = [
      { service: "cart", ...slowFrom(-0.008) },
      { service: "ads", ...slowFrom(0.5) },
    ];
    return spansOf({ id: (at + 1).toString(16).padStart(32, "0"), startMs: ms }, { service: "web", calls }, random);
  });
  const url = await serveMock((request) => jaeger(request, traces.toReversed()));
  const folder = tempDir();
  writeFileSync(join(folder, "traces.toml"), 'checks = [{ tool = "trace_compare" }]');
  const toml = `[sources.traces]\ntype = "jaeger"\nurl = "${url}"\n[playbooks]\nfolders = ['${folder}']`;
  const { reportOn } = await reportsOnDays(DAYS_AFTER, toml);
  expect((await reportOn(0)).en.text).toMatch(/^\*\*Unhealthy: cart\./);
  await reportOn(0, "traces");
  for (const day of [1, 2]) expect((await reportOn(day)).section("Services")).toContain("Healthy: 1 · web");
  expect((await reportOn(2, "traces")).en.text).toContain("cart: Its own time is");
  const over = await reportOn(3);
  expect(over.en.text).toContain("Healthy services 3/3");
  expect(over.en.text).toContain("Since the last report: 2 cleared.");
});
