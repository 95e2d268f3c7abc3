import { afterAll, beforeAll, vi } from "vitest";
import * as registry from "../../ops/sources/registry.ts";

/** In this file's tests, `tools` takes the place of the sources' own, so that a test chooses what is seen. */
export function standInSources() {
  const sources = { tools: [] };
  beforeAll(() => void vi.spyOn(registry, "sourceTools").mockImplementation(() => sources.tools));
  afterAll(() => vi.mocked(registry.sourceTools).mockRestore());
  return sources;
}
