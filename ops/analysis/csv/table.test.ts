import { expect, it } from "vitest";
import { parseTable } from "./table.ts";

const TIME = Date.UTC(2026, 2, 31, 13, 30) / 1000;
const firstColumn = (text: string) => parseTable(text).columns[0];

it.each([
  ["Grafana's export for Excel", 'sep=,\n"Time","a ""b"""\n2026-03-31 13:30:00,"1,234.5"\n'],
  ["semicolons and decimal commas", "Zeit;Wert\n31.03.2026 13:30;1.234,5\n"],
  ["a title, blank rows and a total", "Disk report,\n,\nTime,used\n\n3/31/2026 1:30 PM,1234.5\nTotal,1234.5\n"],
  ["spaces around quoted cells", '"Time" , "a, b"\n "Mar 31, 2026 13:30", "1,234.5" \n'],
  ["tabs and milliseconds", `value\ttime\n1 234.5\t${TIME}000`],
  ["no heading and a zone", "2026-03-31T21:30:00+08:00,1234.5%"],
  ["the date and the time apart", 'Date,Time,host,v\n"Mar 31, 2026",13:30,web,1234.5'],
  ["a block copied from Markdown", "```csv\ntime,v\n2026-03-31 13:30,1234.5\n```\n"],
  ["a zone by its abbreviation", "time,v\n2026-03-31 15:30:00 CEST,1234.5"],
  ["a zone by its name", "time,v\n2026-03-31 21:30 Asia/Shanghai,1234.5"],
  ["a zone in the heading", "Time (GMT+8),v\n2026-03-31 21:30,1234.5"],
  ["a zone after the heading", "Time UTC+8,v\n2026-03-31 21:30,1234.5"],
  ["Performance Monitor's zone", '"(PDH-CSV 4.0) (China Standard Time)(-480)",v\n"03/31/2026 21:30:00.000",1234.5'],
  ["a zone written out", "time,v\n2026-03-31 22:30 Japan Standard Time,1234.5"],
  ["Grafana's reads a second", "time,v\n2026-03-31 13:30,1.2345K rd/s"],
  ["a zone among the units", "time,v\nJST,ms\n2026-03-31 22:30,1234.5"],
  ["a spreadsheet's day count", "time,v\n46112.5625,1.2345e3"],
])("reads %s", (_, text) => {
  expect(firstColumn(text)).toMatchObject({ times: [TIME], values: [1234.5] });
});

it("brings units to one scale and keeps gaps", () => {
  const { columns } = parseTable("time,wait,size\n1,250 ms,1.5 GiB\n2,2 s,20 kB\n3,,N/A\n");
  expect(columns.map(({ values }) => values)).toEqual([
    [0.25, 2, Number.NaN],
    [1.5 * 2 ** 30, 20_000, Number.NaN],
  ]);
});

it("follows a column whose unit changes", () => {
  const cells = ["23 hours", "6.88 days", "1.00 weeks", '"1 week, 2 days"', "1h30m", "90 分钟", "1.5 years"];
  const values = firstColumn(["time,uptime", ...cells.map((cell, at) => `${at},${cell}`)].join("\n")).values;
  expect(values).toEqual([23 * 3600, 6.88 * 86_400, 7 * 86_400, 9 * 86_400, 5400, 5400, 1.5 * 31_556_900]);
});

it.each([
  "time,wait,used\n,ms,GiB",
  "Disks,,\ntime,wait,used\ns,[ms],(GiB)",
  "when,wait,used\nyyyy-mm-dd,ms,GiB",
  "time,wait (ms),used [GiB]",
])("reads the units in %j", (head) => {
  expect(parseTable(`${head}\n${TIME},250,2\n`).columns).toMatchObject([
    { name: expect.stringMatching(/^wait/), values: [250], written: { unit: "ms" }, worth: 0.001 },
    { name: expect.stringMatching(/^used/), values: [2], written: { unit: "GiB" }, worth: 2 ** 30 },
  ]);
});

it("keeps the headings above units that it does not know", () => {
  const { columns } = parseTable(`When,temp,jobs\n,degC,count\n${TIME},20,2\n`);
  expect(columns.map(({ name }) => name)).toEqual(["temp", "jobs"]);
});

it("puts the oldest first and remembers each row's place in the file", () => {
  expect(parseTable("time,v\n30,3\n\n20,2\n10,1\n")).toMatchObject({
    columns: [{ values: [1, 2, 3] }],
    fileRows: [2, 1, 0],
  });
});

it("lets one unmistakable date settle the others", () => {
  expect(firstColumn("time,v\n31/03/2026 13:30,1\n01/04/2026 13:30,2")?.times).toEqual([TIME, TIME + 86_400]);
});

it.each([
  ["time,v\n\n01/02/2026,1", /Line 3: "01\/02\/2026" may have the day or the month first\. Write times as/],
  ["time;v\n1;1.234", /Line 2: "1.234" may have decimals or thousands/],
  ["time,v\n2026-02-30,1", /Line 2: "2026-02-30" is not a time/],
  ["time,v\n1.77E+09,1", /Line 2: .* has rounded/],
  ["time,v\n1,5\n2,five", /Line 3: "five" is not a number/],
  ["time,v\n1,12,5", /Line 2: .* more cells than the 2 headings/],
  ["time,v\n1,5 ms\n2,3 GiB", /Line 2: "5 ms" cannot be compared/],
  ["time,v\n2026-03-31 21:30 CST,1", /Line 2: .* is in CST, which may be UTC\+8 or UTC-6/],
  ['time,"two\nlines"\n1,"5\n2,6', /Line 3: .* opens with a quote and does not end with one/],
  ["", /No row holds a time and a number/],
])("refuses %j with the place and the fix", (text, message) => {
  expect(() => parseTable(text)).toThrow(message);
});
