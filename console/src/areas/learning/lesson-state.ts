import type { Answer } from "../../api/client.ts";
import { badgesFor } from "../../ui/badge.tsx";

export type Lesson = Answer<"/api/lessons/{id}">;
export type Version = Lesson["versions"][number];

export const LessonState = badgesFor<Lesson["state"]>({
  proposed: ["warning", "Proposed", "待审核"],
  active: ["success", "In force", "生效中"],
  rejected: ["neutral", "Rejected", "已拒绝"],
  archived: ["neutral", "Archived", "已归档"],
});
