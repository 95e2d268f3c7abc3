import { statSync } from "node:fs";
import { homedir } from "node:os";
import { resolve } from "node:path";
import { expandHome } from "../../core/config/paths.ts";
import { UsageError } from "../../core/util/errors.ts";
import { Interview } from "../init/interview.ts";
import { writeConfig } from "../init/write-config.ts";
import type { Flags } from "./flags.ts";

const forShell = (word: string) => (/^[\w./:\\-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

export async function run({ config, force }: Flags): Promise<void> {
  const file = resolve(expandHome(config ?? "~/.dutyroom/config.toml", homedir()));
  if (statSync(file, { throwIfNoEntry: false })?.isFile() === false) {
    throw new UsageError(`${file} is not a file. Give --config the name of the TOML file to write.`);
  }
  const program = process.env.npm_lifecycle_event ? "npx dutyroom" : "dutyroom";
  const commandLine = (command: string) => `${program} ${command}${config ? ` --config ${forShell(file)}` : ""}`;
  const interview = new Interview(process.stdin, process.stderr);
  const next = await writeConfig(interview, { file, force, commandLine }).finally(() => interview.close());
  console.log(`\n${next}`);
}
