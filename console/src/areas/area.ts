import type { LucideIcon } from "lucide-react";
import type { ComponentType } from "react";
import type { Role } from "../api/me.ts";

export interface View {
  /** Such as "/incidents/:id". */
  path: string;
  /** Gives it a tab, and a line in the command palette. */
  label?(): string;
  /** Default: viewer. */
  needs?: Role;
  /** A module whose default export is the page. */
  load(): Promise<{ default: ComponentType }>;
}

/** One entry of the navigation. It opens on the first view that the reader may see. */
export interface Area {
  label(): string;
  icon: LucideIcon;
  /** Pressed after `g`. */
  key: string;
  views: View[];
}
