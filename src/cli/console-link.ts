import { UsageError } from "../../core/util/errors.ts";
import { findServerOf } from "../client/local-server.ts";
import type { Flags } from "./flags.ts";
import { withClient } from "./with-client.ts";

export async function run(flags: Flags): Promise<void> {
  // A server started just for this command would be gone before the link was opened.
  if (!process.env.DUTYROOM_URL && !(await findServerOf(flags.config))) {
    // A fault in the config may be why.
    await (await import("../config.ts")).loadSettings(flags.config);
    throw new UsageError("Dutyroom is not running on this data folder. Start it with `dutyroom serve`.");
  }
  await withClient(flags.config, async (client) => {
    const { url } = await client.json<{ url: string }>("/api/sign-ins/links", {});
    console.log(`Open this to sign in to the console. It works once, within an hour.\n${url}`);
  });
}
