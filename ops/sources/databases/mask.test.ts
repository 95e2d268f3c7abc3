import { expect, it } from "vitest";
import { maskLiterals } from "./mask.ts";

it.each([
  [
    "postgres",
    `select "a'1" from t2 where n = 'O''Neil' and x > 4.5 and y = $1`,
    `select "a'1" from t2 where n = ? and x > ? and y = $1`,
  ],
  ["postgres", String.raw`select 'C:\', 'private', E'it\'s', $q$ it's $$ $q$, $$x$$`, "select ?, ?, ?, ?, ?"],
  ["postgres", "select /* it's ann */ 1 -- ann\nfrom t where a = 'cut sho", "select ? from t where a = ?"],
  ["mysql", String.raw`select 'it\'s', "ann", 0xFF, t1.c2 # ann`, "select ?, ?, ?, t1.c2"],
])("masks the values in %s: %s", (dialect, sql, masked) => {
  expect(maskLiterals(sql, dialect)).toBe(masked);
});
