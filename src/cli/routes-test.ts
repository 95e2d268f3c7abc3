import { dateOrTime } from "../../core/http/routes.ts";
import { systemClock } from "../../core/util/clock.ts";
import { UsageError } from "../../core/util/errors.ts";
import type { Tested } from "../../ops/dry-runs/test-labels.ts";
import type { Labels } from "../../ops/labels/matchers.ts";
import { printable, printableJson } from "../terminal.ts";
import type { Flags } from "./flags.ts";
import { placesOf, routesOf, wakesOf } from "./routes/words.ts";
import { refusedAsUsage, withClient } from "./with-client.ts";

const EXAMPLE = "such as: dutyroom routes test alertname=DiskFull severity=critical team=db";

function labelsFrom(operands: string[]): Labels {
  if (operands.length === 0) throw new UsageError(`routes test needs an alert's labels, ${EXAMPLE}`);
  const labels = new Map<string, string>();
  for (const operand of operands) {
    const [, name, quoted, value = quoted] = /^([^=!~]+)=(?:"(.*)"|(?!~)(.*))$/s.exec(operand) ?? [];
    if (!name || value === undefined) throw new UsageError(`"${operand}" is not LABEL=VALUE. Give labels ${EXAMPLE}`);
    if ((labels.get(name) ?? value) !== value) throw new UsageError(`${name} is given twice. A label has one value.`);
    labels.set(name, value);
  }
  return Object.fromEntries(labels);
}

function describe(tested: Tested): string {
  const { source, severity, isWatchdog, inhibitRules, maintenance } = tested;
  const orElse = (lines: string[], none: string) => (lines.length > 0 ? lines : [none]);
  const rows: [string, string[]][] = [
    ["Alert", [source ? `${severity}, from ${source}` : severity]],
    ["Routes", orElse(routesOf(tested), "none fits")],
    ["Goes to", [isWatchdog ? "nowhere: Watchdog and InfoInhibitor open no incident" : placesOf(tested)]],
    ["Wakes", orElse(wakesOf(tested), "nobody")],
    ["Unless", inhibitRules.map((id) => `a source of [inhibit_rules.${id}] fires`)],
    ["Silenced", maintenance.map((id) => `by [maintenance.${id}], so it waits until that ends`)],
  ];
  return rows.flatMap(([head, lines]) => lines.map((line, at) => (at === 0 ? head : "").padEnd(10) + line)).join("\n");
}

export async function run({ config, source, live, json, at: written }: Flags, operands: string[]): Promise<void> {
  const [labels, at] = [labelsFrom(operands), dateOrTime.safeParse(written).data];
  if (written !== undefined && !at)
    throw new UsageError("--at must be a time with its offset, such as 2027-03-01T03:00:00+08:00.");
  const print = (tested: Tested) => console.log(json ? printableJson(tested) : printable(describe(tested)));
  if (live)
    return withClient(config, (client) =>
      client.json<Tested>("/api/routes/test", { labels, source, at }).then(print, refusedAsUsage),
    );
  const { testByFiles } = await import("./routes/by-files.ts");
  print(await testByFiles(config, { labels, source, at: at ?? systemClock.now() }));
}
