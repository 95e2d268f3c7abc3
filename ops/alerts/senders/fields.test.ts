import { expect, it } from "vitest";
import { sorted } from "./fields.ts";

it.each([
  { job: "node", Zone: "b", alertname: "Down", 10: "x", 9: "y" },
  { pod: "z", pod_name: "a", "pod name": "b", "pod.ip": "c", "pod+": "d" },
  { "a,b": "a", a: "c", "a,d": "e" },
])("keeps the order that stored identities were made from, for %j", (labels) => {
  expect(sorted(labels)).toEqual(Object.entries(labels).sort());
});
