import type { Db } from "../../core/db/store.ts";
import type { WebhookReceiver } from "../../test/support/webhook-receiver.ts";

/** A load that must not hold up an unrelated page. */
export interface Case {
  name: string;
  /** More config. */
  toml?: string;
  /** Fills the database before the program starts. */
  store?(db: Db): Promise<void>;
  /** Lasts as long as the load does, and says in a few words what came of it. The source `am` posts to the chat `ops`. */
  run(program: { url: string; chat: WebhookReceiver }): Promise<string>;
}
