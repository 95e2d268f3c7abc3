import { CalendarDays, Plus } from "lucide-react";
import type { ReactNode } from "react";
import { api, body, type Item } from "../../../api/client.ts";
import { useData } from "../../../api/queries.ts";
import { t } from "../../../preferences.ts";
import { Action, FormAction } from "../../../ui/actions.tsx";
import { buttonClass } from "../../../ui/button.tsx";
import { Field } from "../../../ui/fields.tsx";
import { dateTime } from "../../../ui/format.ts";
import { Facts, Panel } from "../../../ui/layout.tsx";
import { Loaded } from "../../../ui/states.tsx";
import { instantOf, MomentField } from "../fields.tsx";

type Rota = Item<"/api/rotas">;

const SHIFTS_SHOWN = 5;

export function RotaPanel({ rota }: { rota: Rota }) {
  const { id, person, until, next, people, shift, handover, timezone, overrides, notes = [], calendarUrl } = rota;
  const params = { path: { id } };
  const shifts = useData(["shifts", id], () => body(api.GET("/api/rotas/{id}/shifts", { params })), ["message"]);
  const rhythms: Record<string, string> = { daily: t("Daily at", "每天"), weekly: t("Weekly at", "每周") };
  const rhythm = rhythms[shift] ?? t(`Every ${shift} from`, `每 ${shift}，始于`);
  const isOneLayer = rota.start !== undefined && rota.layers.length === 1;
  const calendar = (
    <a href={calendarUrl} className={buttonClass("quiet")}>
      <CalendarDays aria-hidden className="size-4" />
      {t("Calendar", "订阅日历")}
    </a>
  );
  return (
    <Panel title={id} actions={calendar}>
      <div className="grid gap-x-8 gap-y-5 lg:grid-cols-3">
        <Part title={t("On call now", "当前值班")}>
          <p className="text-2xl font-semibold tracking-tight wrap-anywhere">{person ?? t("Nobody", "无人值班")}</p>
          <Facts
            items={[
              [t("Until", "直到"), until && dateTime(until)],
              [t("Then", "下一位"), next],
              [t("In turn", "轮值"), people.join(isOneLayer ? " → " : ", ")],
              [t("Hand-over", "交接"), isOneLayer ? `${rhythm} ${handover} ${timezone}` : null],
              [t("An edit applies", "修改生效"), rota.changesAt && dateTime(rota.changesAt)],
            ]}
          />
        </Part>
        <Part title={t("Shifts", "排班")}>
          <Loaded query={shifts}>
            {({ items }) => items.slice(0, SHIFTS_SHOWN).map((stint) => <Stint key={stint.from} {...stint} />)}
          </Loaded>
        </Part>
        <div className="min-w-0 space-y-5">
          <Part title={t("Overrides", "替班")}>
            {overrides.length === 0 && <p>{t("Nobody is standing in.", "没有替班。")}</p>}
            {overrides.map((override) => (
              <div key={override.id} className="flex items-center justify-between gap-2">
                <Stint {...override} />
                <Action
                  needs="operator"
                  label={t("Remove", "取消替班")}
                  run={() => api.DELETE("/api/overrides/{id}", { params: { path: { id: override.id } } })}
                />
              </div>
            ))}
            <AddOverride rota={rota} />
          </Part>
          <Part title={t("For the next hand-over", "交接留言")}>
            <p className="whitespace-pre-line wrap-anywhere">
              {notes.map(({ by, text }) => `${by}: ${text}`).join("\n") || t("No notes.", "没有留言。")}
            </p>
            <FormAction
              needs="operator"
              icon={Plus}
              label={t("Leave a note", "留言")}
              title={t("For whoever is on call next", "给下一位值班人留言")}
              run={(value) => api.POST("/api/rotas/{id}/notes", { params, body: { text: value("text") } })}
            >
              <Field name="text" label={t("Note", "留言")} rows={3} isRequired autoFocus />
            </FormAction>
          </Part>
        </div>
      </div>
    </Panel>
  );
}

const Part = ({ title, children }: { title: string; children: ReactNode }) => (
  <div className="min-w-0 space-y-2">
    <h3 className="text-xs font-medium text-muted">{title}</h3>
    {children}
  </div>
);

const Stint = ({ person, from, until }: Item<"/api/rotas/{id}/shifts">) => (
  <p>
    <span className="block font-medium">{person ?? t("Nobody", "无人值班")}</span>
    <span className="text-xs text-muted">
      {dateTime(from)} – {dateTime(until)}
    </span>
  </p>
);

const AddOverride = ({ rota: { id, people } }: { rota: Rota }) => (
  <FormAction
    needs="operator"
    icon={Plus}
    label={t("Add an override", "添加替班")}
    title={t(`Stand in on ${id}`, `${id} 替班`)}
    run={(value) =>
      api.POST("/api/rotas/{id}/overrides", {
        params: { path: { id } },
        body: {
          person: value("person").trim(),
          from: value("from") ? instantOf(value("from")) : undefined,
          until: instantOf(value("until")),
        },
      })
    }
  >
    <Field
      name="person"
      label={t("Who", "替班人")}
      hint={t(`${people.join(", ")}, or anyone else under [people].`, `${people.join("、")}，或 [people] 中的其他人。`)}
      isRequired
      autoFocus
    />
    <MomentField name="from" label={t("From", "开始")} />
    <MomentField name="until" label={t("Until", "结束")} isRequired />
  </FormAction>
);
