import type { Role } from "../../api/me.ts";
import { t } from "../../preferences.ts";
import { badgesFor } from "../../ui/badge.tsx";
import type { Options } from "../../ui/fields.tsx";

export const RoleBadge = badgesFor<Role>({
  none: ["danger", "Shut out", "已禁用"],
  viewer: ["neutral", "Viewer", "查看者"],
  operator: ["success", "Operator", "操作员"],
  admin: ["accent", "Admin", "管理员"],
});

export const roleOptions = (): Options => [
  ["viewer", t("Viewer: asks and reads", "查看者：提问和查看")],
  ["operator", t("Operator: also acts and approves", "操作员：还可处置和审批")],
  ["admin", t("Admin: also manages access", "管理员：还可管理权限")],
];
