import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { tempDir } from "./cleanup.ts";
import { freePort, startDaemon } from "./daemon.ts";
import { type Program, requireProgram } from "./programs.ts";
import { describeWith } from "./servers.ts";
import { startVictoriaMetrics } from "./victoria-metrics.ts";

/** Series, as `name{labels}`, each with its value so many seconds before the end; undefined leaves a gap. */
export interface Recording {
  seconds: number;
  step: number;
  series: Record<string, (ago: number) => number | undefined>;
}

/** In the text format, which has times in seconds for one reader and in milliseconds for another. */
const linesOf = (end: Date, recordings: Recording[], unitsPerSecond: number) =>
  recordings.flatMap(({ seconds, step, series }) =>
    Object.entries(series).flatMap(([name, valueAt]) =>
      Array.from({ length: seconds / step + 1 }, (_, at) => seconds - at * step).flatMap((ago) =>
        valueAt(ago) === undefined
          ? []
          : [`${name} ${valueAt(ago)} ${(end.getTime() / 1000 - ago) * unitsPerSecond}\n`],
      ),
    ),
  );

/** A real Prometheus that holds these recordings, all ending at `end`, and scrapes nothing. */
export async function startBackfilled(end: Date, ...recordings: Recording[]) {
  const cwd = tempDir();
  writeFileSync(join(cwd, "samples"), `${linesOf(end, recordings, 1).join("")}# EOF\n`);
  writeFileSync(join(cwd, "prometheus.yml"), "{}");
  const program = requireProgram("prometheus");
  const backfill = ["tsdb", "create-blocks-from", "openmetrics", "--max-block-duration=9999h", "samples", "data"];
  await promisify(execFile)(join(program, "../promtool"), backfill, { cwd });
  const address = `127.0.0.1:${await freePort()}`;
  const url = `http://${address}`;
  const flags = ["--config.file=prometheus.yml", "--storage.tsdb.path=data", "--storage.tsdb.retention.time=10y"];
  const { stop } = await startDaemon(program, [...flags, `--web.listen-address=${address}`], {
    cwd,
    isReady: async () => (await fetch(`${url}/-/ready`).catch(() => undefined))?.ok === true,
  });
  return { url, stop };
}

const backfillVictoriaMetrics: typeof startBackfilled = async (end, ...recordings) => {
  const server = await startVictoriaMetrics(tempDir());
  await server.importText(linesOf(end, recordings, 1000).join(""));
  return server;
};

/** The same suite on each real server that answers PromQL. */
export function describeOnEachServer(name: string, suite: (backfill: typeof startBackfilled, server: Program) => void) {
  describeWith(["prometheus"], `${name} on Prometheus`, () => suite(startBackfilled, "prometheus"));
  describeWith(["victoriaMetrics"], `${name} on VictoriaMetrics`, () =>
    suite(backfillVictoriaMetrics, "victoriaMetrics"),
  );
}
