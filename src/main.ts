#!/usr/bin/env node
import { describeError, UsageError } from "../core/util/errors.ts";
import { runCli } from "./cli/cli.ts";

// `dutyroom mirror replay | head` is not a failure.
process.stdout.on("error", (error: NodeJS.ErrnoException) => process.exit(error.code === "EPIPE" ? 0 : 1));

try {
  await runCli(process.argv.slice(2));
} catch (error) {
  console.error(describeError(error));
  process.exitCode = error instanceof UsageError ? 2 : 1;
}
// An SDK may leave a timer or a socket behind.
process.stdout.write("", () => process.exit());
