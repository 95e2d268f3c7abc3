import type { Emulated, StartEmulator } from "./emulator.ts";

const files = import.meta.glob<Emulated>("./*/emulated.ts", { eager: true, import: "default" });

/** By the channel's type, which is its folder's name. */
export const EMULATED = Object.fromEntries(Object.entries(files).map(([path, one]) => [path.split("/")[1], one]));

export const MODES: Record<string, StartEmulator> = Object.assign(
  {},
  ...Object.values(files).map(({ modes }) => modes),
);
