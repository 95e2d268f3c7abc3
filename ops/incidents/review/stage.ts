import type { Tx } from "../../../core/runtime/runtime.ts";
import type { Session } from "../../../core/sessions/sessions.ts";
import type { ReviewConfig } from "../config.ts";
import type { Survey } from "../survey.ts";
import type { Incident } from "../tables.ts";

export interface Review {
  tx: Tx;
  config: ReviewConfig;
  /** Stages change it in place. */
  incident: Incident;
  session: Session;
  alerts: Survey;
  /** Asks for another review at this time. */
  dueAt(time: Date | null): void;
}

export type Stage = (review: Review) => void | Promise<void>;
