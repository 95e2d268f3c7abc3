import { mkdtempSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { inject, onTestFinished, TestRunner } from "vitest";

/** Outside a test, as in `beforeAll`, tidying is left to the end of the run. */
export function tidyAfterTest(tidy: () => Promise<void>) {
  if (TestRunner.getCurrentTest()) onTestFinished(tidy);
}

export function tempDir() {
  const dir = mkdtempSync(join(inject("tempRoot"), "dir-"));
  tidyAfterTest(() => rm(dir, { recursive: true, force: true, maxRetries: 5 }));
  return dir;
}
