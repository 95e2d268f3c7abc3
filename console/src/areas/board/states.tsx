import type { Task, Team } from "../../api/schema.ts";
import { t } from "../../preferences.ts";
import { badgesFor } from "../../ui/badge.tsx";
import { titleOf } from "../sessions/names.ts";

export const State = badgesFor<Task["state"]>({
  waiting: ["neutral", "Waiting", "等待中"],
  running: ["accent", "Running", "进行中"],
  done: ["success", "Done", "已完成"],
  failed: ["danger", "Failed", "失败"],
  skipped: ["warning", "Skipped", "已跳过"],
  cancelled: ["neutral", "Cancelled", "已取消"],
});

const FILLS: Record<Task["state"], string> = {
  waiting: "bg-edge",
  running: "bg-accent motion-safe:animate-pulse",
  done: "bg-success",
  failed: "bg-danger",
  skipped: "bg-warning",
  cancelled: "bg-muted",
};

export const isOpen = (state: Task["state"]) => state === "waiting" || state === "running";

export const nameOf = ({ sessionKey, title }: Team) => titleOf({ key: sessionKey, title });

export function Progress({ states }: Pick<Team, "states">) {
  const done = states.filter((state) => state === "done").length;
  return (
    <span className="flex items-center gap-2 whitespace-nowrap">
      <span className="flex h-1.5 w-20 gap-0.5">
        {states.map((state, at) => (
          <span key={at} className={`flex-1 rounded-full ${FILLS[state]}`} />
        ))}
      </span>
      {t(`${done} of ${states.length} done`, `已完成 ${done}/${states.length}`)}
    </span>
  );
}
