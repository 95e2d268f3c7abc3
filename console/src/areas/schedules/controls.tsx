import { Pause, Play, Trash2, Zap } from "lucide-react";
import { useNavigate } from "react-router";
import { api } from "../../api/client.ts";
import { t } from "../../preferences.ts";
import { Action, FormAction } from "../../ui/actions.tsx";
import { byId, type Listed } from "./queries.ts";

export const Controls = ({ schedule: { id, name, state } }: { schedule: Listed }) => (
  <>
    {state === "active" && (
      <Action
        needs="operator"
        icon={Pause}
        label={t("Pause", "暂停")}
        done={t(`${name} is paused.`, `${name} 已暂停。`)}
        run={() => api.POST("/api/schedules/{id}/pause", byId(id))}
      />
    )}
    {state === "paused" && (
      <Action
        needs="operator"
        icon={Play}
        label={t("Resume", "恢复")}
        done={t(`${name} is resumed.`, `${name} 已恢复。`)}
        run={() => api.POST("/api/schedules/{id}/resume", byId(id))}
      />
    )}
    <Action
      needs="operator"
      icon={Zap}
      label={t("Run now", "立即运行")}
      done={t(`${name} has started.`, `${name} 已开始运行。`)}
      run={() => api.POST("/api/schedules/{id}/run", byId(id))}
    />
  </>
);

export function Delete({ schedule: { id, name } }: { schedule: Listed }) {
  const navigate = useNavigate();
  return (
    <FormAction
      needs="operator"
      look="danger"
      icon={Trash2}
      label={t("Delete", "删除")}
      title={t(`Delete ${name}?`, `删除 ${name}？`)}
      done={t(`${name} is deleted.`, `${name} 已删除。`)}
      run={async () => {
        await api.DELETE("/api/schedules/{id}", byId(id));
        await navigate("/schedules", { replace: true });
      }}
    >
      <p>
        {t(
          "A run under way is stopped, and its history is deleted. To keep the history, pause it instead.",
          "正在进行的运行会被停止，历史记录也会删除。如需保留历史，请改为暂停。",
        )}
      </p>
    </FormAction>
  );
}
