import { createContext, use } from "react";
import { t } from "../preferences.ts";
import type { Answer } from "./client.ts";

type Me = Answer<"/api/me">;

const ROLES = ["none", "viewer", "operator", "admin"] as const;
export type Role = (typeof ROLES)[number];

export const roleName = (role: Role): string =>
  t(role, { none: "无权限", viewer: "查看者", operator: "操作员", admin: "管理员" }[role]);

export const MeContext = createContext<Me | undefined>(undefined);

export function useMe(): Me {
  const me = use(MeContext);
  if (!me) throw new Error("This belongs inside the shell, where somebody is signed in.");
  return me;
}

export const hasRole = (role: Role, needed: Role = "viewer"): boolean => ROLES.indexOf(role) >= ROLES.indexOf(needed);

export const useCan = (needed: Role): boolean => hasRole(useMe().role, needed);
