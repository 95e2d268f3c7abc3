import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

const EVERY_TEST = "{src,channels,gateway,agents,ops,core,test}/**/*.test.ts";

/** These need servers that Debian does not have, such as Kubernetes and OpenSearch. */
const HEAVY = "{ops,test}/**/*.heavy.test.ts";

/** These kill and restart whole servers, which takes minutes. CI runs them as a step of their own. */
const CRASHES = "test/e2e/*/{crashes,approval-crashes,schedule-replicas}.test.ts";

/** Each of these fills a Prometheus of its own, which takes minutes in all. CI runs them as a step of their own. */
const SITUATIONS = "test/diagnosis/**/*.test.ts";

/** These replace a module, or depend on being the first to load one. */
const ISOLATED = ["core/db/embedded.test.ts", "ops/charts/render.test.ts"];

/** What `--mode <name>` runs in place of the usual suite. */
const RUN_APART: Record<string, string> = { heavy: HEAVY, crashes: CRASHES, situations: SITUATIONS };

export default defineConfig(({ mode }) => ({
  test: {
    globalSetup: "test/support/global-setup.ts",
    // Much of a test's time is spent waiting on a server, so even two cores keep four files busy.
    maxWorkers: Math.max(4, Math.min(8, availableParallelism())),
    projects:
      mode in RUN_APART
        ? [project(mode, { include: [RUN_APART[mode]] })]
        : [
            // Loading the product afresh for every file would take a fifth of the run.
            project("shared", {
              include: [EVERY_TEST],
              exclude: [HEAVY, CRASHES, SITUATIONS, ...ISOLATED],
              isolate: false,
              unstubEnvs: true,
            }),
            project("isolated", { include: ISOLATED }),
          ],
  },
}));

function project(name: string, files: object) {
  // Tests start real servers, often on a small and busy machine. These limits are only there to end a hang.
  const limits = { testTimeout: 120_000, hookTimeout: 120_000, expect: { poll: { timeout: 30_000, interval: 25 } } };
  // A folder in which to keep compiled sources between runs, for whoever runs one file again and again.
  const cache = process.env.VITEST_CACHE;
  const experimental = { fsModuleCache: Boolean(cache), fsModuleCachePath: cache };
  const threads = new URL("test/support/typescript-threads.js", import.meta.url).href;
  // Each test builds and drops a whole server, which in a larger young generation dies without being copied.
  const execArgv = ["--max-semi-space-size=64", "--import", threads];
  return { test: { name, execArgv, experimental, ...limits, ...files } };
}
