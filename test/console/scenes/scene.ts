import type { openConsole } from "../../support/browser.ts";
import type { Dutyroom, Plan } from "../../support/dutyroom.ts";

/** An address, perhaps with something to do there first, such as opening a dialog. */
export type View = string | { path: string; act(page: Awaited<ReturnType<typeof openConsole>>): Promise<unknown> };

/** A Dutyroom with something to show. A file in this folder has one as its default export. */
export interface Scene {
  plan(): Plan | Promise<Plan>;
  /** Makes data as people and senders would, and names the views that show it. */
  fill(room: Dutyroom): Promise<Record<string, View>>;
}
