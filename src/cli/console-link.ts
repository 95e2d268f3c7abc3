import { UsageError } from "../../core/util/errors.ts";
import { loadSettings } from "../config.ts";
import type { Flags } from "./cli.ts";
import { withClient } from "./client.ts";
import { findServer } from "./local-server.ts";

export async function run(flags: Flags): Promise<void> {
  // A server started just for this command would be gone before the link was opened.
  if (!process.env.DUTYROOM_URL && !(await findServer((await loadSettings(flags.config)).config.server.data_dir))) {
    throw new UsageError("Dutyroom is not running on this data folder. Start it with `dutyroom serve`.");
  }
  await withClient(flags.config, async (client) => {
    const { url } = await client.json<{ url: string }>("/api/sign-ins/links", {});
    console.log(`Open this to sign in to the console. It works once, within an hour.\n${url}`);
  });
}
