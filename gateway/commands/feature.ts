import type { ListedCommand } from "../../core/commands/command.ts";
import { defineFeature } from "../../core/features/feature.ts";
import type { Worded } from "../../core/util/language.ts";
import { help, startAfresh, stop } from "./basics.ts";
import { status } from "./status.ts";

interface Needs {
  gateway: { commands: () => ListedCommand[] };
  statusLines: Worded<string[]>;
}

export const commandsFeature = defineFeature({
  helpGroup: "basics",
  open: (runtime, _config: unknown, { gateway, statusLines }: Needs) => ({
    commands: [help(gateway.commands), status(runtime, statusLines), startAfresh, stop],
  }),
});
