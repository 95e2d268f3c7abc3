import { type Tested, testLabels } from "../../../ops/dry-runs/test-labels.ts";
import { configuredCoverAt } from "../../../ops/oncall/duty.ts";
import type { Roster } from "../../../ops/paging/turns.ts";
import { directoryOf, loadSettings } from "../../config.ts";
import { withDisabled } from "../../dry-runs/disabled.ts";

/** With no database, so without stored entries, absences and swaps. */
export async function testByFiles(file: string | undefined, asked: Parameters<typeof testLabels>[1]): Promise<Tested> {
  const { config: usable, disabled } = await loadSettings(file);
  const [config, directory] = [withDisabled(usable, disabled), directoryOf(usable, disabled)];
  const roster: Roster = { coverOf: async (id) => configuredCoverAt(config.rotas, id, asked.at), offDuty: new Set() };
  return testLabels({ config, directory, roster }, asked);
}
