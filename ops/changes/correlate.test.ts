import { expect, it } from "vitest";
import { startDutyroom } from "../../test/support/dutyroom.ts";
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
