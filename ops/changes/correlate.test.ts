import { expect, it } from "vitest";
import { ANY_SERVICE } from "../../core/tools/signs.ts";
import { startDutyroom } from "../../test/support/dutyroom.ts";
import { correlateChangesTool } from "./correlate.ts";
import { changes } from "./tables.ts";

it("counts a rollout once, from its start, and lists the change nearest the onset first", async () => {
  const room = await startDutyroom({
    toml: '[change_sources.ci]\ntype = "generic"\nsecret = "change-secret-for-tests"',
  });
  const onsetMs = Date.now() - 3_600_000;
  const steps = [
    [-600, "old", "succeeded"],
    [-40, "search", "succeeded"],
    [-5, "cart", "started"],
    [-2, "web", "cancelled"],
    [1, "cart", "succeeded"],
    [10, "stock", "succeeded"],
  ] as const;
  await room.app.runtime.db.insert(changes).values(
    steps.map(([minutes, service, status]) => ({
      ...{ source: "ci", identity: `${minutes}`, kind: "deploy" as const, service, status, summary: "v2" },
      at: new Date(onsetMs + minutes * 60_000),
    })),
  );
  const { text } = await room.ask(`/run correlate_changes since=${new Date(onsetMs).toISOString()}`);
  expect(text.match(/\d+m (before|after): \w+/g)).toEqual([
    "5m before: cart",
    "10m after: stock",
    "40m before: search",
  ]);
});

it("gives a sign for a flag or config change that names no service, and says in which environment each was", async () => {
  const secret = "change-secret-for-tests";
  const room = await startDutyroom({ toml: `[change_sources.ci]\ntype = "generic"\nsecret = "${secret}"` });
  const sent = [
    { service: "cart", version: "v2", env: "staging" },
    { kind: "flag", flag: "new-pricing", env: "prod" },
    { kind: "config", summary: "Lower all timeouts", name: { not: "a name" } },
    { summary: "A deploy of nothing in particular" },
  ];
  expect(await (await room.post("/changes/ci", { changes: sent }, secret)).json()).toEqual({ stored: 4 });
  const { evidence } = await correlateChangesTool(room.app.runtime).run({}, {});
  expect(evidence.reading.signs.toSorted((a, b) => a.service.localeCompare(b.service))).toMatchObject([
    { kind: "deploy", service: "cart", environment: "staging" },
    { kind: "deploy", service: "ci", instance: ANY_SERVICE, says: { en: "config Lower all timeouts" } },
    { kind: "deploy", service: "new-pricing", instance: ANY_SERVICE, environment: "prod" },
  ]);
});
