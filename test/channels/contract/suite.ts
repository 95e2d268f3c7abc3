import type { Channel } from "../../../core/chat/channel.ts";
import type { Feature, Traits } from "../emulator.ts";
import type { Rig, RigOptions } from "./rig.ts";

/** What a group of cases knows of the channel under test. */
export interface Suite extends Traits {
  /** Opened once to see what it declares, and never used. */
  declared: Channel;
  has(feature: Feature): boolean;
  start(options?: RigOptions): Promise<Rig>;
}
