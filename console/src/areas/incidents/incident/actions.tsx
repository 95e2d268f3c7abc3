import { Bell, BellOff, Check, CheckCheck, MessageSquare } from "lucide-react";
import { Link } from "react-router";
import { api, body } from "../../../api/client.ts";
import { useCan } from "../../../api/me.ts";
import { t } from "../../../preferences.ts";
import { Action, FormAction } from "../../../ui/actions.tsx";
import { buttonClass } from "../../../ui/button.tsx";
import { SilenceTerms } from "../fields.tsx";
import type { Incident } from "../standing.tsx";
import { about } from "./queries.ts";

/** On a phone it sits above the navigation, where a thumb reaches. */
const BAR =
  "flex gap-2 max-md:fixed max-md:inset-x-0 max-md:bottom-14 max-md:z-10 max-md:border-t max-md:bg-surface max-md:p-2 max-md:*:grow max-md:*:px-2 max-md:[&_svg]:hidden";

async function unsilence(incidentId: number) {
  const { items } = await body(api.GET("/api/silences", { params: { query: { incidentId } } }));
  if (items.length === 0) {
    throw new Error(
      t("A maintenance window silences it. End that under Silences.", "它被维护窗口静默，请到“静默”页结束该窗口。"),
    );
  }
  for (const { id } of items) await api.DELETE("/api/silences/{id}", { params: { path: { id } } });
}

export function Actions({ incident }: { incident: Incident }) {
  const chatLabel = useCan("operator") ? t("Chat", "对话") : t("Read the chat", "查看对话");
  return (
    <div className={BAR}>
      {incident.status !== "resolved" && <Deeds incident={incident} />}
      <Link to={`/chat?incident=${incident.id}`} className={buttonClass()}>
        <MessageSquare aria-hidden className="size-4" />
        {chatLabel}
      </Link>
    </div>
  );
}

function Deeds({ incident: { id, acknowledgedUntil, silencedUntil } }: { incident: Incident }) {
  return (
    <>
      {!acknowledgedUntil && (
        <Action
          needs="operator"
          look="primary"
          icon={Check}
          label={t("Acknowledge", "认领")}
          run={() => api.POST("/api/incidents/{id}/acknowledge", about(id))}
        />
      )}
      {silencedUntil ? (
        <Action needs="operator" icon={Bell} label={t("Unsilence", "取消静默")} run={() => unsilence(id)} />
      ) : (
        <FormAction
          needs="operator"
          icon={BellOff}
          label={t("Silence", "静默")}
          title={t(`Silence #${id}`, `静默 #${id}`)}
          run={(value) =>
            api.POST("/api/incidents/{id}/silence", {
              ...about(id),
              body: { duration: value("duration"), reason: value("reason") },
            })
          }
        >
          <SilenceTerms />
        </FormAction>
      )}
      <FormAction
        needs="operator"
        icon={CheckCheck}
        label={t("Resolve", "解决")}
        title={t(`Resolve #${id}?`, `将 #${id} 标记为已解决？`)}
        run={() => api.POST("/api/incidents/{id}/resolve", about(id))}
      >
        <p>
          {t(
            "Paging stops. If an alert is still firing, its sender's next reminder reopens the incident.",
            "通知将停止。若告警仍未恢复，告警源下次提醒时会重新打开此故障。",
          )}
        </p>
      </FormAction>
    </>
  );
}
