import type { Disabled } from "../../core/config/load.ts";
import { refusalOf } from "../../core/config/load.ts";
import { formatProblem } from "../../core/config/problems.ts";
import { dotted, type Table, valueAt } from "../../core/config/table.ts";
import type { Digests } from "../../core/entries/stored.ts";
import type { Redactor } from "../../core/redact/redact.ts";
import { UsageError } from "../../core/util/errors.ts";
import { type Config, checkReferences, configSchema, type Settings } from "../config.ts";
import type { FromFiles } from "../entries/in-effect.ts";
import { changedKeys, digestsOf } from "./changes.ts";
import { isLive } from "./sections.ts";

/** The live sections as the files last had them, beside the fixed ones that the process started with. */
export interface Files extends FromFiles<Config> {
  disabled: Disabled[];
  digests: Digests;
  needsRestart: string[];
}

export const filesAtStart = ({ config, written, layers, disabled }: Settings): Files => ({
  ...{ config, written, layers, disabled, digests: digestsOf(written), needsRestart: [] },
  check: (whole) => checkReferences(whole, disabled),
});

/** Throws a `UsageError` if the files are wrong, or would be beside what is running. */
export async function readFilesAgain(atStart: Settings, inUse: Files, { addSecret }: Redactor): Promise<Files> {
  const read = await atStart.readAgain();
  for (const secret of read.secrets) addSecret(secret, { forGood: true });
  // As a file is while it is being replaced.
  if (isEmpty(read.written) && !isEmpty(inUse.written))
    throw new UsageError("The config files are empty or gone. Put them back, or restart to run without them.");

  const lacking = read.disabled.filter(({ section }) => isLive([section]));
  const disabled = [...atStart.disabled.filter(({ section }) => !isLive([section])), ...lacking];
  const live = Object.keys(configSchema.shape).filter((section) => isLive([section]));
  const config = {
    ...atStart.config,
    ...Object.fromEntries(live.map((section) => [section, valueAt(read.config, [section])])),
    delivery: { ...atStart.config.delivery, notify: read.config.delivery.notify },
  };
  const needsRestart = [
    ...changedKeys(atStart.written, read.written).filter((path) => !isLive(path)),
    // A process's environment does not change.
    ...lacking.map(({ section, id }) => [section, id]).filter((path) => !valueAt(atStart.written, path)),
  ].map(dotted);

  const files = { ...filesAtStart({ ...read, config, disabled }), needsRestart };
  const problems = [
    ...lacking
      .map(({ section, id, reason }) => ({ path: [section, id], message: `would stop working, since ${reason}` }))
      .filter(({ path }) => valueAt(inUse.config, path) !== undefined),
    ...files.check(config),
  ];
  if (problems.length === 0) return files;
  const { message } = refusalOf(problems.map((problem) => formatProblem(problem, read.layers)));
  const waiting = needsRestart.length > 0 ? ` These take one: ${needsRestart.join(", ")}.` : "";
  throw new UsageError(`${message}\nThe files are valid, but cannot be applied without a restart.${waiting}`);
}

const isEmpty = (table: Table): boolean => Object.keys(table).length === 0;
