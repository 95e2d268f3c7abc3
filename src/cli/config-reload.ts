import type { OtherProcess, Reloaded } from "../entries/service.ts";
import { printable } from "../terminal.ts";
import type { Flags } from "./flags.ts";
import { refusedAsUsage, withRunningServer } from "./with-client.ts";

function inWords({ name, state, differsIn, problem, needsRestart }: OtherProcess): string {
  const outcome = {
    applied: "applied the same files.",
    differs: `applied files that differ in ${differsIn.join(", ")}. Give it the same ones.`,
    refused: `kept its earlier files. ${problem}`,
    silent: "has not answered. If it is still running, it follows once it reaches the database.",
  }[state];
  const waiting =
    state === "applied" && needsRestart.length > 0 ? ` It needs a restart: ${needsRestart.join(", ")}` : "";
  return `${state === "applied" ? "✓" : "✗"} The ${name} ${outcome}${waiting}`;
}

export async function run({ config, json }: Flags): Promise<void> {
  const reloaded = await withRunningServer(config, (client) => client.json<Reloaded>("/api/config/reload", {})).catch(
    refusedAsUsage,
  );
  if (!reloaded) {
    // A file that cannot be read does not say where the server is, and its problem is then the news.
    const { server } = (await (await import("../config.ts")).loadSettings(config)).config;
    throw new Error(
      `No server runs on ${server.data_dir}, the data folder by these files. Check data_dir under [server], start a server, or name one in DUTYROOM_URL.`,
    );
  }
  const { changed, needsRestart, problems, warnings, others } = reloaded;
  const lines = [
    changed.length > 0 ? `Applied: ${changed.join(", ")}` : "Nothing changed that applies without a restart.",
    ...(needsRestart.length > 0 ? [`Needs a restart: ${needsRestart.join(", ")}`] : []),
    ...[...problems, ...warnings].map((line) => `Warning: ${line}`),
    ...others.map(inWords),
  ];
  console.log(json ? JSON.stringify(reloaded) : printable(lines.join("\n")));
  if (others.some(({ state }) => state === "differs" || state === "refused")) process.exitCode = 1;
}
