import { type Table, valueAt } from "../../core/config/table.ts";
import { parseToml } from "../../core/config/toml.ts";
import { UsageError } from "../../core/util/errors.ts";
import { clip } from "../../core/util/text.ts";
import type { Outcome } from "../../ops/dry-runs/outcome.ts";
import type { Trial } from "../../ops/dry-runs/trial.ts";
import { equalTo, formatMatchers } from "../../ops/labels/matchers.ts";
import type { Client } from "../client/client.ts";
import { TRIED_SECTIONS } from "../dry-runs/sections.ts";
import { printable, printableJson } from "../terminal.ts";
import { readDocument } from "./document.ts";
import type { Flags } from "./flags.ts";
import { placesOf, routesOf, wakesOf } from "./routes/words.ts";
import { refusedAsUsage, withClient, withRunningServer } from "./with-client.ts";

const DIFFERENCES: Record<Trial["changes"][number]["differences"][number], string> = {
  dropped: "be dropped",
  undropped: "no longer be dropped",
  held: "be muted",
  unheld: "no longer be muted",
  elsewhere: "go elsewhere",
  wakesOthers: "wake others",
};

const counted = (alerts: number) => `${alerts} ${alerts === 1 ? "alert" : "alerts"}`;

function inOneLine(outcome: Outcome): string {
  const [wakes, routes] = [wakesOf(outcome).join("; "), routesOf(outcome).join(", ")];
  return [placesOf(outcome), wakes && `wakes ${wakes}`, routes && `by ${routes}`].filter(Boolean).join(" · ");
}

function describe({ alerts, days, changed, changes }: Trial): string {
  if (alerts === 0) return `No alert has fired in the last ${days} days, so there is nothing to try it on.`;
  const blocks = changes.map(({ differences, before, after, alerts, examples }) =>
    [
      `${counted(alerts)} would ${differences.map((kind) => DIFFERENCES[kind]).join(" and ")}`,
      `Now:   ${inOneLine(before)}`,
      `Then:  ${inOneLine(after)}`,
      ...examples.map(({ labels }) => `- ${clip(formatMatchers(equalTo(labels)), 160)}`),
    ].join("\n  "),
  );
  return [`Of ${counted(alerts)} from the last ${days} days, ${changed || "none"} would change.`, ...blocks].join(
    "\n\n",
  );
}

const proposalIn = (written: Table): Table =>
  Object.fromEntries(Object.entries(TRIED_SECTIONS).map(([key, section]) => [key, valueAt(written, [section])]));

export async function run({ config, json }: Flags, [file]: string[]): Promise<void> {
  const tryOut = (proposal: Table) => async (client: Client) => {
    const trial = await client.json<Trial & { warnings: string[] }>("/api/routes/try", proposal).catch(refusedAsUsage);
    console.log(json ? printableJson(trial) : printable(describe(trial)));
    for (const warning of trial.warnings) console.error(printable(`Warning: ${warning}`));
    return trial;
  };
  if (file === undefined) {
    const { written } = await (await import("../config.ts")).loadSettings(config);
    if (await withRunningServer(config, tryOut({ ...proposalIn(written), replaceFiles: true }))) return;
    throw new Error(
      "No server runs, so there is nothing to compare the files with. Put the change in a file of its own, and name that.",
    );
  }
  const { name, text } = await readDocument(file);
  const proposal = proposalIn(parseToml(text, name));
  if (!Object.values(proposal).some(Boolean))
    throw new UsageError(`${name} has nothing to try. Give it an [alert_routes.NAME] table.`);
  await withClient(config, async (client) => void (await tryOut(proposal)(client)));
}
