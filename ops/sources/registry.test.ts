import { expect, it } from "vitest";
import { jsonSchemaOf } from "../../core/tools/tool.ts";
import { systemClock } from "../../core/util/clock.ts";
import { sourceSchema, sourceTools } from "./registry.ts";

const prometheus = (table = {}) => sourceSchema.parse({ type: "prometheus", url: "http://127.0.0.1", ...table });
const offered = (sources) =>
  sourceTools(sources, systemClock)
    .filter(({ name }) => name.startsWith("prometheus_query"))
    .map((tool) => [tool.name, tool.runOn, jsonSchemaOf(tool).properties.source?.enum]);

it("offers only the host's tools when no source is configured", () => {
  const names = sourceTools({}, systemClock).map(({ name }) => name);
  expect(names).toEqual(["host_cpu", "host_memory", "host_disk", "host_processes"]);
});

it("asks which source only where there is a choice", () => {
  expect(offered({ a: prometheus({ run_on: "dmz" }) })).toEqual([["prometheus_query", "dmz", undefined]]);
  expect(offered({ a: prometheus(), b: prometheus() })).toEqual([["prometheus_query", undefined, ["a", "b"]]]);
});

it("gives sources on different workers tools of their own", () => {
  expect(offered({ a: prometheus(), b: prometheus({ run_on: "dmz" }) })).toEqual([
    ["prometheus_query", undefined, undefined],
    ["prometheus_query_dmz", "dmz", undefined],
  ]);
});

it.each([
  [{ token: "t", username: "u" }, "either token"],
  [{ password: "p" }, "needed beside password"],
  [{ token: "two\nlines" }, "one line"],
  [{ url: "prometheus:9090" }, "starts with http"],
])("refuses %j", (table, message) => {
  expect(() => prometheus(table)).toThrow(message);
});
