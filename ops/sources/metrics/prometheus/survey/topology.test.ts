import { expect, it } from "vitest";
import { createRedactor } from "../../../../../core/redact/redact.ts";
import { tempDir, tidyAfterTest } from "../../../../../test/support/cleanup.ts";
import { startWritablePrometheus } from "../../../../../test/support/remote-write.ts";
import { describeWith } from "../../../../../test/support/servers.ts";
import { prometheusSource } from "../source.ts";
import { Reader } from "../toolkit/reader.ts";
import { topologyOf } from "./topology.ts";

const at = (minute) => Date.UTC(2026, 2, 1, 10, minute);
const gauge = (name, minutes, labels = {}) => ({ name, labels, samples: minutes.map((minute) => [at(minute), 1]) });

/** A Prometheus of that many series, in which a new metric appears after the first look. */
async function growing(size) {
  const { url, stop, write } = await startWritablePrometheus(tempDir());
  tidyAfterTest(stop);
  const shelves = Array.from({ length: size }, (_, shelf) => gauge("acme_stock", [0, 10], { shelf: `${shelf}` }));
  await write([...shelves, gauge("acme_jobs_pending", [1, 10])]);
  const source = { id: "main", ...prometheusSource.schema.parse({ type: "prometheus", url }) };
  const context = { signal: new AbortController().signal, redact: createRedactor([]).redact };
  async function familiesAt(minute, jobs = ["web"]) {
    const targets = async () => jobs.map((job) => ({ labels: { job }, value: 1 }));
    const { families } = await topologyOf(new Reader(source, new Date(at(minute)), context), targets);
    return families.map(({ name }) => name);
  }
  expect(await familiesAt(0)).toEqual([]);
  return familiesAt;
}

describeWith(["prometheus"], "the topology between alerts", () => {
  it("is kept for ten minutes if it is large", async () => {
    const familiesAt = await growing(10_000);
    expect(await familiesAt(2)).toEqual([]);
    expect(await familiesAt(10)).toEqual(["acme_jobs_pending"]);
  });

  it("is read again when a job comes", async () => {
    const familiesAt = await growing(10_000);
    expect(await familiesAt(2, ["web", "mail"])).toEqual(["acme_jobs_pending"]);
  });

  it("is read each time if it is small", async () => {
    const familiesAt = await growing(10);
    expect(await familiesAt(2)).toEqual(["acme_jobs_pending"]);
  });
});
