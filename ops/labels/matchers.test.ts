import { describe, expect, it } from "vitest";
import { inLanguage } from "../../core/util/language.ts";
import { matcherList, parseMatchers, parseMatchersAndReason } from "./matcher-syntax.ts";
import { compileMatchers, formatMatchers } from "./matchers.ts";

const shown = (read) => (read.slip ? `refused: ${read.slip(inLanguage("en"))}` : formatMatchers(read.matchers));
const fits = (written: string, labels) => compileMatchers(matcherList.parse([written]))(labels);

describe.each([
  ["a list", (text: string) => parseMatchers([text])],
  ["a chat", parseMatchersAndReason],
])("in %s", (_, parse) => {
  it.each([
    ...["team='db'", "team=“db”", "team=”db“", "team=‘db’", "team=「db」", "team=`db`", "team==db", "team=db,"].map(
      (written) => [written, 'team="db"'],
    ),
    ...[
      "{team=db}",
      '{ team = "db", }',
      "｛ｔｅａｍ＝ｄｂ｝",
      '`team="db"`',
      "team=db。",
      "team=db\u200b",
      '"team"="db"',
    ].map((written) => [written, 'team="db"']),
    ...[",", ", ", " ", "，", "、", "；", "\u3000", "\n"].map((gap) => [
      `team=db${gap}env=prod`,
      'team="db", env="prod"',
    ]),
    ["service=pay env=prod", 'service="pay", env="prod"'],
    ["team=«db» env=„prod“", 'team="db", env="prod"'],
    ["uri=/pay?step=2", 'uri="/pay?step=2"'],
    ["env=prod team!='db'", 'env="prod", team!="db"'],
    ["team！＝db env＝～prod｜dev zone！～“a.*” rack≠7", 'team!="db", env=~"prod|dev", zone!~"a.*", rack!="7"'],
    ["{pod=~web-[0-9]{1,3}}", 'pod=~"web-[0-9]{1,3}"'],
    ["env=~(?i)dev", 'env=~"(?i)dev"'],
    ['note="a=b, c d"', 'note="a=b, c d"'],
    ["团队=支付（华东）", '团队="支付（华东）"'],
    ["instance=[::1]:9100 url=https://a.example/?b=c", 'instance="[::1]:9100", url="https://a.example/?b=c"'],
    [String.raw`path="C:\temp\\new"`, String.raw`path="C:\\temp\\new"`],
  ])("%j means %s", (written, meant) => expect(shown(parse(written))).toBe(meant));

  it.each([
    ...["team=db,web", "team!=db，web", "team!=db, web", "team=支付，订单", "team=db team=web"].map((written) => [
      written,
      'team=~"a|b"',
    ]),
    ...["team!=db|web", "team=db-*", "team=[db]"].map((written) => [written, "compares letter for letter"]),
    ...[
      "team='db",
      'team="db',
      'team="db”',
      "team=db'",
      "{team=db",
      "team=db}",
      "team=!db",
      "team~=db",
      "team!=~db",
    ].map((written) => [written, "must be a matcher such as"]),
    ...["team=db&env=prod", 'team="db"env="prod"', "team= env=prod", 'team="db", env=…'].map((written) => [
      written,
      "must be a matcher such as",
    ]),
    ...["team=db and env=prod", "team=db env:prod", "team=db env<>prod", "team=db or web", 'team="db", en…'].map(
      (written) => [written, "a matcher"],
    ),
    ['env=~"(?!prod).+"', "no lookarounds"],
    ['env=~"a｜b"', "full-width"],
    ["a=b ".repeat(101), "at most 100"],
  ])("%j is refused with a remedy", (written, remedy) => {
    expect(shown(parse(written))).toMatch(/^refused/);
    expect(shown(parse(written))).toContain(remedy);
  });
});

it("takes spaces and an empty value in a list, as Alertmanager does, but no entry without a matcher", () => {
  expect(shown(parseMatchers(["summary=disk full", "team != db", "env="]))).toBe(
    'summary="disk full", team!="db", env=""',
  );
  expect(shown(parseMatchers(["alertname=Disk 90% (/var)"]))).toBe('alertname="Disk 90% (/var)"');
  for (const entry of ["", "{}", "env", "team!=db web"]) expect(shown(parseMatchers([entry]))).toMatch(/^refused/);
});

it.each([
  ["service=cart env＝staging 升级", 'service="cart", env="staging"', "升级"],
  ["service=db，升级到１６，“很快”。", 'service="db"', "升级到１６，“很快”。"],
  ['service="db"升级！', 'service="db"', "升级！"],
  ["service=db, upgrade! see https://wiki.example/db", 'service="db"', "upgrade! see https://wiki.example/db"],
  ["service=db reason: `vacuum`", 'service="db"', "reason: `vacuum`"],
  ["service=db https://wiki.example/view?id=7", 'service="db"', "https://wiki.example/view?id=7"],
  ['service=db "set max_connections=500"', 'service="db"', '"set max_connections=500"'],
  ['service="db组"', 'service="db组"', ""],
  ["service=db.", 'service="db"', ""],
])("tells the matchers of %j from its reason", (text, matchers, reason) => {
  const read = parseMatchersAndReason(text);
  expect([shown(read), read.reason]).toEqual([matchers, reason]);
});

it.each([
  "service=db 升级 env＝staging",
  "service=db env = staging",
  "service=db env：staging",
  "env=prod except db",
  'service=db "env=prod"',
  'service=db "env = prod"',
  'service=db "env=prod team=db"',
  "service=db https://wiki.example/ env=prod",
  "service=cart升级",
  "env=prod team!=db升级",
  "env=",
])("takes no matcher in %j for a reason", (text) => expect(shown(parseMatchersAndReason(text))).toMatch(/^refused/));

it("leaves a regular expression its backslashes", () => {
  expect(["db1.eu", "db1-eu"].map((host) => fits(String.raw`host=~"db\d\b\.eu"`, { host }))).toEqual([true, false]);
});

it("answers at once for a long pod name", () => {
  expect(fits(String.raw`instance=~"([a-z0-9]+-?)+\.staging"`, { instance: "checkout".repeat(30) })).toBe(false);
});

it.each(["=~", "!~"] as const)("fits nothing with %s and a stored pattern that RE2 refuses", (operator) => {
  const stored = compileMatchers([{ name: "env", operator, value: "(?!prod).+" }]);
  expect([{ env: "prod" }, { env: "dev" }, {}].map(stored)).toEqual([false, false, false]);
});
