import { expect, it } from "vitest";
import { inLanguage } from "../../../core/util/language.ts";
import { findingsOf } from "./findings.ts";
import { outlineOf, revisionMessage, revisionOf } from "./revision.ts";

const clue = (service, kind, rest = {}) => ({
  ...{ service, kind, strength: 0.9, evidence: [7] },
  says: { en: `${kind} is bad`, zh: `${kind} 异常` },
  ...rest,
});
const [cpu, locks, disk] = [clue("stock", "cpu"), clue("db", "db_locks"), clue("mail", "disk")];
const blind = { checks: [{ tool: "check_cpu", args: {}, outcome: { status: "failed", reason: "It is down." } }] };

const none = await findingsOf({}, { playbooks: [], withheld: [], expected: [], about: [], advice: [] }, [], {});
const blaming = (verdict, confidence, rest = {}) => ({ ...none, verdict, causes: [verdict], confidence, ...rest });

function said(before, after, language = "en") {
  const revision = revisionOf(JSON.parse(JSON.stringify(outlineOf(before))), after);
  return revision && revisionMessage(revision, after, { incident: 1, timeZone: "UTC" }, inLanguage(language)).text;
}

it.each([
  ["the same cause in other figures", blaming(cpu, "high"), blaming({ ...cpu, strength: 0.7 }, "high")],
  ["nothing, twice", none, { ...none, ...blind }],
  ["trouble that has gone", blaming(cpu, "medium"), none],
  ["trouble that has come down", blaming(cpu, "high"), blaming({ ...cpu, over: true }, "medium")],
  ["what is left once the cause has gone", blaming(cpu, "medium"), blaming(locks, "medium")],
  ["less confidence for lack of a source", blaming(cpu, "high"), blaming(cpu, "medium", blind)],
  ["another cause for lack of a source", blaming(cpu, "high"), blaming(locks, "high", blind)],
  ["a second cause that has gone", blaming(cpu, "high", { also: [disk] }), blaming(cpu, "high")],
])("says nothing of %s", (_, before, after) => {
  expect(said(before, after)).toBeUndefined();
});

it.each([
  [/was inconclusive, and is now stock \(cpu\): cpu is bad \[E7\]/, none, blaming(cpu, "medium", blind)],
  [/was stock \(cpu\), and is now db \(db locks\)/, blaming(cpu, "high"), blaming(locks, "high")],
  [/was stock \(cpu\), and is now stock \(gc\)/, blaming(cpu, "medium"), blaming(clue("stock", "gc"), "high")],
  [/Confidence was medium, and is now high for stock/, blaming(cpu, "medium"), blaming(cpu, "high", blind)],
  [/Confidence was high, and is now medium/, blaming(cpu, "high", blind), blaming(cpu, "medium", blind)],
  [/A second cause: mail \(disk\)/, blaming(cpu, "high"), blaming(cpu, "high", { also: [disk] })],
  [/No longer blamed: mail/, blaming(cpu, "high", { also: [disk] }), blaming(cpu, "high", { causes: [cpu, disk] })],
  [/No longer blamed: stock/, blaming(cpu, "medium"), { ...none, ruledOut: [{ ...cpu, why: "unrelated" }] }],
])("says only %s", (words, before, after) => {
  expect(said(before, after).match(/^- .*/gm)).toEqual([expect.stringMatching(words)]);
  expect(said(before, after, "zh")).toMatch(/再次排查.*异常 \[E7\]/s);
});
